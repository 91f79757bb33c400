"""Where events come from and go to: files and Kafka. Importing this package starts nothing."""
