"""What any organization gets, and the numeric steps that plugins share."""
