"""Every Prometheus metric of a worker. They join the default registry, beside a host program's own."""

from prometheus_client import Counter, Gauge, Histogram

MESSAGES = Counter("pagefold_messages", "Kafka messages handled.", ["stage"])
BATCH_SECONDS = Histogram(
    "pagefold_batch_seconds",
    "From taking up a batch to having its outputs confirmed.",
    ["stage"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60),
)
RETRIES = Counter("pagefold_retries", "Attempts at a batch that Kafka or Redis held up.", ["stage"])
DEAD_LETTERS = Counter("pagefold_dead_letters", "Dead letters written.", ["stage"])

LAG = Gauge("pagefold_lag_messages", "Messages waiting in this worker's partitions.", ["stage"])
PARTITIONS = Gauge("pagefold_partitions", "Partitions that this worker holds.", ["stage"])
READY = Gauge("pagefold_ready", "1 unless something holds the stage up.", ["stage"])
SILENCE = Gauge("pagefold_silence_seconds", "Since the stage's loop last went round.", ["stage"])

INPUTS = Counter("pagefold_inputs", "Input events, by what they turned out to be.", ["kind"])
VALUES = Counter(
    "pagefold_extracted_values", "Values taken from pages, by the step that found them.", ["step"]
)
TEMPLATE_FIT = Gauge("pagefold_template_fit", "Share of a busy site's latest pages that fit.", ["site"])
ENTITY_EVENTS = Counter("pagefold_entity_events", "Entities created, merged, split and so on.", ["type"])
STORED = Gauge("pagefold_stored", "Records, entities and doubtful pairs in a shard.", ["shard", "kind"])
