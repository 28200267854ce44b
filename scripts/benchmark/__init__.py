"""Times Festoon as users meet it, beside its peers. Run it on an idle machine."""
