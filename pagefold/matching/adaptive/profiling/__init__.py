"""Records in; packed terms and blocking keys out."""
