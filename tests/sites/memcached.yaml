charts:
  memcached: {memory_mb: 256, connections: 2048}
