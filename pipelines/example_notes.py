"""Synthetic notes from a sports clinic's intake desk, with known wrong labels."""

import numpy as np
import pandas as pd

from pipelines.examples import WRONG_SHARE, Example

# For each class: where it hurts, how it began, and what was found. None of it names the class.
PHRASES = {
    "muscle": (
        ["back of the thigh", "calf", "groin", "front of the thigh"],
        ["pulled up in a sprint", "felt it grab while kicking", "a sudden cramp-like stab when accelerating"],
        ["hurts when stretched", "weak against resistance", "a tight, tender band", "bruising in the belly"],
    ),
    "ligament": (
        ["outside of the ankle", "inner knee", "base of the thumb", "knee"],
        ["twisted it on landing", "heard a pop when turning", "rolled over it in a tackle"],
        ["the joint gives way", "swelled within an hour", "lax on the drawer test", "feels unstable"],
    ),
    "bone": (
        ["shin", "forefoot", "wrist", "collarbone"],
        ["fell hard onto it", "began after doubling the mileage", "heard a crack in a collision"],
        ["one spot is sore to tap", "cannot take any load", "aches at night", "a step can be felt"],
    ),
}
ANY_CLASS = (
    ["leg", "lower leg", "left side", "right side"],
    ["cannot say how it began", "noticed it after training", "came on during a match"],
    ["ice helped a little", "no earlier injury", "walks with a limp", "has taken painkillers"],
)
SPORTS = ["Football", "Handball", "Running", "Tennis", "Climbing", "Rowing", "Judo", "Volleyball"]
SOURCE_SHARES = (0.76, 0.12, 0.12)  # of phrases: typical, vague, and of any class


def intake_notes(seed: int = 0, rows: int = 300) -> Example:
    """Notes of three lines on one of three kinds of injury. A tenth of the labels name another kind."""
    random, classes = np.random.default_rng(seed), np.array(list(PHRASES))
    truth = random.integers(len(classes), size=rows)
    wrong = random.permutation(rows) < WRONG_SHARE * rows
    given = (truth + wrong * random.integers(1, len(classes), rows)) % len(classes)
    return Example(
        name="Intake notes (synthetic)",
        description="Synthetic intake notes from labelaudit's own generator, with 10% of the labels made "
        "wrong. They describe no real person.",
        table=pd.DataFrame(
            {
                "visit": [f"V{number:04d}" for number in range(1, rows + 1)],
                "note": [_note(random, injury) for injury in classes[truth]],
                "injury": classes[given],
            }
        ),
        truth=pd.DataFrame({"injury": classes[truth]}),
        id="visit",
        features=("note",),
        positive="",
    )


def _note(random: np.random.Generator, injury: str) -> str:
    sources = [PHRASES[injury], ANY_CLASS, PHRASES[random.choice(list(PHRASES))]]
    place, onset, findings = (
        random.permutation(sources[random.choice(3, p=SOURCE_SHARES)][part]) for part in range(3)
    )
    return (
        f"{random.choice(SPORTS)}, age {random.integers(16, 60)}. Pain: {place[0]}, "
        f"for {random.integers(2, 22)} days.\nOnset: {onset[0]}.\nFound: {findings[0]}; {findings[1]}."
    )
