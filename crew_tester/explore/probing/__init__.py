"""`explore`: choosing the next questions, and confirming the faults that their replies show."""
