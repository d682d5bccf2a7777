"""Judges the origins in a converter's last stage by values and weights, without looking at our stamps.

    operators = read_stage(last_stage_file)      # From `fxsleuth convert --stages DIR`, in order.
    operators[3].values = [array]                # Its results for example_inputs(model),
    operators[4].weight = array                  # or else its filter or matrix in the artifact.
    verdict = judge(model, operators)
    assert verdict.share >= 0.95, verdict

A compute operator is any but those in MOVING_OPERATORS, which only copy, rearrange or cast elements.

A tensor of the artifact is an anchor if it has the elements of an FX node's result, in any order. An
operator whose weight is that of an FX node, in any order and with or without the next batch norm folded in,
has that node's operand and result as anchors. An operator's stretch is the FX nodes that compute the nearest
anchors at or after its result from the anchors before those. Its links are right if

- it has some, and each is in its stretch or only moves the data that goes into it; and
- they include a node that computes; and
- when it is alone between its anchors, they include every node there that computes, so that a convolution
  with a folded batch norm must list both.

An operator in the middle of a decomposition is thus judged by the anchors around it. One that reaches no
anchor counts as wrong.
"""

import operator as python_operator
import re
from collections import defaultdict
from dataclasses import dataclass, field

import torch

# In capitals, without the dialect, the overload, underscores, or the XNN, STATIC and COPY in their names.
MOVING_OPERATORS = {
    *("ALIAS", "ALLOC", "ASSERTTENSORMETADATA", "BROADCASTTO", "CAST", "CASTLIKE", "CAT", "CHUNK", "CLONE"),
    *("CLONEDIMORDER", "CONCAT", "CONCATENATE", "CONCATENATION", "CONSTANT", "CONSTANTPAD", "CONSTANTPADND"),
    *(
        "CONTIGUOUS",
        "DETACH",
        "DROPOUT",
        "EXPAND",
        "EXPANDDIMS",
        "FLATTEN",
        "GETITEM",
        "IDENTITY",
        "PACK",
        "PAD",
    ),
    *("PADV", "PERMUTE", "RESHAPE", "SELECT", "SLICE", "SPLIT", "SPLITV", "SPLITWITHSIZES", "SQUEEZE"),
    *(
        "STRIDEDSLICE",
        "T",
        "TO",
        "TODIMORDER",
        "TRANSPOSE",
        "UNBIND",
        "UNFLATTEN",
        "UNPACK",
        "UNSQUEEZE",
        "VIEW",
        "",
    ),
}
ACTIVATIONS = {"RELU", "HARDTANH", "CLAMP"}
TOLERANCE = 2e-4
SAMPLES = 512
NAME = r"%((?:[^\s,:()\]]|:(?! ))+)"


@dataclass(eq=False)
class Operator:
    kind: str
    inputs: list
    outputs: list
    origins: list
    #: The line of the stage.
    text: str = ""
    #: How many delegates or bodies are around it.
    depth: int = 0
    #: A delegate or control flow, which is judged by the operators inside it.
    has_body: bool = False

    #: The caller's evidence: its results, in order,
    values: list = field(default_factory=list)
    #: or its weight, and whether it also clamps its result (a fused ReLU).
    weight: object = None
    has_activation: bool = False

    @property
    def computes(self):
        return not self.has_body and plain_name(self.kind) not in MOVING_OPERATORS


@dataclass
class Verdict:
    judged: int
    #: A line for each compute operator whose links are wrong, with the reason.
    wrong: list
    #: How many compute operators have a result that is an anchor.
    anchored: int

    @property
    def share(self):
        return 1 - len(self.wrong) / self.judged

    def __repr__(self):
        right = f"{self.judged - len(self.wrong)} of {self.judged} are right"
        return "\n".join([f"{right}; {self.anchored} are matched by their own value", *self.wrong[:30]])


def plain_name(kind):
    """PERMUTE for aten.permute_copy.out, and TRANSPOSE for xnnpack.XNNStaticTranspose."""
    parts = re.split(r"\.|::", kind)
    name = parts[parts.index("aten") + 1] if "aten" in parts[:-1] else parts[min(1, len(parts) - 1)]
    return re.sub(r"^(XNN)?(STATIC)?|^ET(?=VIEW)|(COPY)?\d*$", "", name.replace("_", "").upper())


def read_stage(path):
    """Every operator of a stage, those in delegates too. Their values' names start with the delegate's."""
    operators, scopes = [], {0: ""}
    for line in path.read_text().splitlines():
        depth = (len(line) - len(line.lstrip())) // 4
        code, _, comment = line.strip().partition("  # from ")
        if code.startswith("@"):
            next(each for each in reversed(operators) if each.depth == depth).has_body = True
            scopes[depth + 1] = f"{len(operators)}/"
        elif match := re.match(r"(%.*?) = ([\w.:]+)\((.*)\)", code):
            outputs, inputs = ([scopes[depth] + name for name in re.findall(NAME, match[i])] for i in (1, 3))
            origins = re.findall(r"\w+", re.sub(r"\(.*", "", comment))
            operators.append(Operator(match[2], inputs, outputs, origins, line.strip(), depth))
    return operators


def example_inputs(model):
    return torch.utils._pytree.tree_leaves(torch.export.load(model).example_inputs)


def judge(model, operators):
    """`model` is the path of a .pt2, or its Reference if it is judged more than once."""
    reference = model if isinstance(model, Reference) else Reference(model)
    artifact = Artifact(reference, operators)
    computing = [operator for operator in operators if operator.computes]
    faults = ((operator, artifact.fault_of(operator)) for operator in computing)
    wrong = [f"{fault}: {operator.text}" for operator, fault in faults if fault]
    anchored = sum(not artifact.anchors.keys().isdisjoint(operator.outputs) for operator in computing)
    return Verdict(len(computing), wrong, anchored)


class Elements:
    """Numbers tensors so that those with the same elements, in any order, get the same number."""

    def __init__(self):
        self.known = defaultdict(list)

    def number(self, tensor, *, add=False):
        flat = torch.as_tensor(tensor).detach().flatten().float()
        # Masks are filled with the lowest number or with minus infinity, as the converter likes.
        flat = flat.nan_to_num().clamp(-1e30, 1e30).sort().values
        sample = flat[torch.linspace(0, len(flat) - 1, min(SAMPLES, len(flat)), dtype=torch.float64).long()]
        ordinary = sample[sample.abs() < 1e30].abs()
        slack = TOLERANCE * ordinary.mean().item() if len(ordinary) else 0
        known = self.known[len(flat)]
        for place, other in enumerate(known):
            if torch.allclose(sample, other, rtol=TOLERANCE, atol=slack):
                return len(flat), place
        if not add:
            return None
        known.append(sample)
        return len(flat), len(known) - 1


class Reference(torch.fx.Interpreter):
    """The user's program, run by PyTorch on its example inputs."""

    def __init__(self, model):
        program = torch.export.load(model)
        super().__init__(program.graph_module)
        self.elements, self.weights = Elements(), Elements()
        self.value_of, self.nodes_with, self.weighted = {}, defaultdict(list), {}
        self.variable = {
            node for node in self.graph.nodes if node.name in program.graph_signature.user_inputs
        }
        self.inputs = torch.utils._pytree.tree_leaves(program.example_inputs)
        state, given = {**program.state_dict, **program.constants}, iter(self.inputs)
        specs = program.graph_signature.input_specs
        arguments = [state[spec.target] if spec.target else next(given) for spec in specs]
        self.arguments = dict(zip(self.graph.find_nodes(op="placeholder"), arguments, strict=True))
        with torch.no_grad():
            self.run(*arguments)

    def run_node(self, node):
        result = super().run_node(node)
        if self.variable.intersection(node.all_input_nodes):
            self.variable.add(node)
        if torch.is_tensor(result) and (node.op == "call_function" or node in self.variable):
            self.value_of[node] = self.elements.number(result, add=True)
            self.nodes_with[self.value_of[node]].append(node)
        return result

    def computes(self, node):
        """Whether it makes new numbers from the program's inputs, which a multiplication by one does not."""
        is_unchanged = self.value_of.get(node, ()) in [self.value_of.get(n) for n in node.all_input_nodes]
        return node in self.variable and not moves(node) and not is_unchanged

    def nodes_weighted_by(self, weight):
        """The node that has this weight, and the last one that is folded into it."""
        if not self.weighted:
            for node in self.graph.nodes:
                if (
                    name_of(node) in ("CONV1D", "CONV2D", "CONVOLUTION", "LINEAR")
                    and node.args[1] in self.arguments
                ):
                    for end, tensor in self._foldings(node):
                        self.weighted.setdefault(self.weights.number(tensor, add=True), (node, end))
        return self.weighted.get(self.weights.number(weight))

    def _foldings(self, node):
        weight = self.arguments[node.args[1]]
        yield node, weight
        for norm in (user for user in node.users if name_of(user) == "BATCHNORM"):
            gain, variance = self.arguments.get(norm.args[1], 1), self.arguments[norm.args[4]]
            scale = gain / torch.sqrt(variance + norm.args[7])
            yield norm, weight * scale.reshape(-1, *[1] * (weight.dim() - 1))


def name_of(node):
    if node.target is python_operator.getitem:
        return "GETITEM"
    return plain_name(str(node.target)) if node.op == "call_function" else "CONSTANT"


def moves(node):
    return name_of(node) in MOVING_OPERATORS


class Artifact:
    def __init__(self, reference, operators):
        self.reference = reference
        self.producer = {name: operator for operator in operators for name in operator.outputs}
        self.readers = defaultdict(list)
        self.anchors = {}
        for operator in operators:
            for name in operator.inputs:
                self.readers[name].append(operator)
            for name, value in zip(operator.outputs, operator.values, strict=False):
                if number := reference.elements.number(value):
                    self.anchors[name] = number
        for operator in operators:
            if operator.weight is not None:
                self._anchor_by_weight(operator)
        self.held = set(self.anchors.values())

    def _anchor_by_weight(self, operator):
        if found := self.reference.nodes_weighted_by(operator.weight):
            node, end = found
            if operator.has_activation:
                end = next((user for user in end.users if name_of(user) in ACTIVATIONS), end)
            self.anchors.setdefault(operator.inputs[0], self.reference.value_of[node.args[0]])
            self.anchors.setdefault(operator.outputs[0], self.reference.value_of[end])

    def fault_of(self, operator):
        if not operator.origins:
            return "no link"
        ends, is_last = self._nearest_anchors(operator.outputs, self._after)
        _, is_first = self._nearest_anchors(operator.inputs, self._before)
        stretches = [self._stretch(node) for end in ends for node in self.reference.nodes_with[end]]
        if not stretches:
            return "no anchor"
        allowed = {node.name: node for stretch in stretches for node in self._with_movement_into(stretch)}
        if strangers := [name for name in operator.origins if name not in allowed]:
            return f"{', '.join(strangers)} not in its stretch"
        if all(moves(allowed[name]) for name in operator.origins):
            return "links only to data movement"
        needed = [{node.name for node in stretch if self.reference.computes(node)} for stretch in stretches]
        if is_first and is_last and not any(names <= set(operator.origins) for names in needed):
            return f"lacks {', '.join(sorted(needed[0] - set(operator.origins)))}"
        return None

    def _after(self, name):
        return [(reader, reader.outputs) for reader in self.readers[name]]

    def _before(self, name):
        return [(self.producer[name], self.producer[name].inputs)] if name in self.producer else []

    def _nearest_anchors(self, names, step):
        """Also says whether only data movement lies on the way."""
        found, seen, pending, is_direct = set(), set(), list(names), True
        while pending:
            name = pending.pop()
            if name in self.anchors:
                found.add(self.anchors[name])
            elif name not in seen:
                seen.add(name)
                for operator, further in step(name):
                    is_direct &= not operator.computes
                    pending += further
        return found, is_direct

    def _stretch(self, end):
        value_of = self.reference.value_of
        stops = self.held - {value_of[end]}
        return ancestors([end], lambda node: value_of.get(node) not in stops)

    def _with_movement_into(self, stretch):
        return ancestors(stretch, moves)


def ancestors(nodes, passes):
    reached, pending = set(nodes), list(nodes)
    while pending:
        for node in pending.pop().all_input_nodes:
            if node not in reached and node.op == "call_function" and passes(node):
                reached.add(node)
                pending.append(node)
    return reached
