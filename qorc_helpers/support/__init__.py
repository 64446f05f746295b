"""What every part leans on: input checks, the estimators' base class, the progress bar."""
