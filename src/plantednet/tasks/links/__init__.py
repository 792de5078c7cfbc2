"""Link prediction: its methods and scores."""
