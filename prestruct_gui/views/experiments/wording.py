"""What each experiment and each of its statistics is called, and what it means."""

from typing import NamedTuple

FIRST_PAPER, SECOND_PAPER = "After Chambless, Lendaris and Zwick.", "After Deco and Martinetz."


class Wording(NamedTuple):
    title: str
    question: str
    method: str


EXPERIMENTS = {
    "time": Wording(
        "Training time",
        "Does the structure speed up training?",
        "Each network is trained many times, until its error falls to a threshold. Two controls with as many "
        f"weights show whether it is the structure that helps, or just the size. {FIRST_PAPER}",
    ),
    "error": Wording(
        "Final error",
        "Does the structure lower the error?",
        "Each network is trained many times, for a fixed length. Two controls with as many weights show "
        f"whether it is the structure that helps, or just the size. {FIRST_PAPER}",
    ),
    "bias_variance": Wording(
        "Bias and variance",
        "Is a structure too simple, or too free?",
        "Each ticked structure is trained many times, on other rows. Bias is the error that all its networks "
        f"share. Variance is how much they differ. {FIRST_PAPER}",
    ),
    "overtraining": Wording(
        "Overtraining",
        "Does a price on information stop overtraining?",
        "A Potts network is trained far too long, with and without a penalty on the information that its "
        f"hidden layer holds about the inputs. {SECOND_PAPER}",
    ),
    "sweep": Wording(
        "Sweep of λ",
        "How large should the penalty be?",
        "A Potts network is trained with each λ, the price of information. Cross-validation chooses one "
        f"from the training rows alone. {SECOND_PAPER}",
    ),
    "four_ways": Wording(
        "Both papers",
        "The penalty, the structure, or both?",
        "Four Potts networks meet: a dense one and one with a Potts block for each part of the chosen "
        "structure, each with and without the penalty on information.",
    ),
}

ARV = "The arv, or average relative variance, is the squared error over that of always guessing the mean."
RMS = "RMS is the root mean squared error, with each output scaled to run from 0.2 to 0.8."
# A column of a summary's table: its heading, its format, and what it means.
COLUMNS = {
    "network": ("Network", "", "Each is compared with the first."),
    "weights": ("Weights", ",", "Connection weights, without biases."),
    "penalty": ("λ", "g", "The price of a nat of information, against half the mean squared error."),
    "information_bits": (
        "Bits",
        ".3f",
        "The mutual information between the inputs and the hidden layer after training: the median run's.",
    ),
    "validation": ("CV arv", ".4f", f"On folds of the training rows, by cross-validation. {ARV}"),
    "mean": ("Mean", "", "Over all runs."),
    "sd": ("SD", "", "The standard deviation among the runs."),
    "missed": ("Missed", "", "Runs that never reached the threshold. Each counts with the full length."),
    "diverged": ("Diverged", "", "Runs whose weights grew without bound. Each counts as the worst."),
    "difference": ("Difference", "", "This mean less that of the first network."),
    "interval": ("95% CI", "", "The 95% confidence interval of the difference reaches so far each way."),
    "p_value": ("p", "", "Student's t-test: how often equal networks would differ this much by chance."),
    "effect_size": ("Effect", "+.1f", "Cohen's d: the difference in standard deviations. 0.8 is large."),
}
