"""The stages of the main job, as plain functions of a batch and a store."""
