"""The match stage on Kafka: one writer a shard, with an outbox, a mirror, and a way back from it."""
