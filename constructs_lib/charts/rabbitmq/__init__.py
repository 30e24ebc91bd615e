"""RabbitMQ, as a single server."""
