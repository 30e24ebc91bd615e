apiVersion: v2
name: nova
description: The shape of a Helm release of nova, for the take-over test
version: 0.1.0
