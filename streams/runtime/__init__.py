"""What every stage runs on: the Faust app, its consumer, and what watches over them."""
