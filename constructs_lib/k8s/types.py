"""The shapes of manifests: plain dicts, typed as far as this library reads them back."""

from typing import Any, Literal, NotRequired, Required, TypedDict

Json = dict[str, Any]
"""A part of a manifest that is passed on to Kubernetes and not looked into."""

Labels = dict[str, str]

Effect = Literal["NoSchedule", "PreferNoSchedule", "NoExecute"]
"""Of a taint."""


class Metadata(TypedDict, total=False):
    name: Required[str]
    namespace: str
    labels: Labels
    annotations: dict[str, str]


class Rule(TypedDict, total=False):
    apiGroups: list[str]
    resources: list[str]
    resourceNames: list[str]
    nonResourceURLs: list[str]
    verbs: Required[list[str]]


class EnvVar(TypedDict, total=False):
    name: Required[str]
    value: str
    valueFrom: Json


class VolumeMount(TypedDict, total=False):
    name: Required[str]
    mountPath: Required[str]
    subPath: str
    readOnly: bool
    mountPropagation: str


class Container(TypedDict, total=False):
    name: Required[str]
    image: Required[str]
    imagePullPolicy: str
    command: list[str]
    args: list[str]
    workingDir: str
    env: list[EnvVar]
    envFrom: list[Json]
    ports: list[Json]
    resources: Json
    restartPolicy: str
    startupProbe: Json
    readinessProbe: Json
    livenessProbe: Json
    lifecycle: Json
    securityContext: Json
    terminationMessagePolicy: str
    volumeMounts: list[VolumeMount]


class PodSpec(TypedDict, total=False):
    containers: Required[list[Container]]
    initContainers: list[Container]
    volumes: list[Json]
    serviceAccountName: str
    automountServiceAccountToken: bool
    enableServiceLinks: bool
    imagePullSecrets: list[Json]
    restartPolicy: str
    terminationGracePeriodSeconds: int
    securityContext: Json
    nodeSelector: Labels
    affinity: Json
    tolerations: list[Json]
    topologySpreadConstraints: list[Json]
    priorityClassName: str
    schedulerName: str
    dnsConfig: Json
    hostAliases: list[Json]
    runtimeClassName: str
    hostNetwork: bool
    hostPID: bool
    hostIPC: bool
    hostname: str
    dnsPolicy: str
    shareProcessNamespace: bool


class PodTemplate(TypedDict):
    metadata: NotRequired[Json]
    spec: PodSpec


class Manifest(TypedDict, total=False):
    apiVersion: Required[str]
    kind: Required[str]
    metadata: Required[Metadata]
    spec: Json
    data: dict[str, str]
    stringData: dict[str, str]
    type: str
    rules: list[Rule]
    roleRef: Json
    subjects: list[Json]
    automountServiceAccountToken: bool
    imagePullSecrets: list[Json]
