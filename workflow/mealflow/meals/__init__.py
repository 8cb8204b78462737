"""The MealRec+ study: dataset building, models, evaluation and health."""
