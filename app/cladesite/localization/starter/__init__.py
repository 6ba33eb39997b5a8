"""Training the `proteins` starter: `python -m cladesite.localization.starter`. Only this needs torch."""
