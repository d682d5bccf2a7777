"""A module made of a function. It needs only torch, so the converters' environments can import it too."""

import torch


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *args):
        return self.function(*args)
