"""Learn weighted preferences on schedules, over the measures of the rule grammar."""
