"""The data that flows through pagefold, typed: config, input events, records and outputs."""
