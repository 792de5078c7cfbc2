"""Vectors of 16 numbers for numba kernels.

LLVM lowers them to whatever SIMD the processor has, so kernels need not hope that a loop is
vectorised. Arithmetic is plain IEEE, fused only where a kernel says so and never reordered, so any
machine that can fuse gives the same bits. Operators work lane by lane; a scalar takes the vector's
type.
Keep hot integers to 32 bits: only AVX-512 multiplies, orders and converts 64-bit ones quickly.

Under NUMBA_BOUNDSCHECK=1, every access but a prefetch is checked over its whole width.
The operators must stay in this file, or the kernel cache would not notice a change to them.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

WIDTH = 16
# Long formulas wait on their own steps, and run faster on two vectors side by side.
DOUBLE = 2 * WIDTH
Lanes = Any
_INDEX = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        self.real = isinstance(dtype, types.Float)
        super().__init__(name=f"lanes({dtype}, {width})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _splat(context: Any, builder: Any, value: Any, given: Any, wanted: _LanesType) -> Any:
    if isinstance(given, _LanesType):
        return value
    empty = ir.Constant(context.get_value_type(wanted), None)
    first = builder.insert_element(
        empty, context.cast(builder, value, given, wanted.dtype), _INDEX(0)
    )
    return builder.shuffle_vector(first, empty, ir.VectorType(_INDEX, wanted.width)(None))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    shape = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def _common(operands: Any) -> _LanesType | None:
    found = {operand for operand in operands if isinstance(operand, _LanesType)}
    return found.pop() if len(found) == 1 else None


def _define(function: Any, emit: Callable[..., Any], *, compares: bool = False) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, operands: Any, _: Any) -> Any:
            lanes = _common(operands)
            if lanes is None:
                return None
            result = _LanesType(types.boolean, lanes.width) if compares else lanes
            return result(*map(types.unliteral, operands))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _common(signature.args)
        assert lanes is not None
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, lanes.real, *(_splat(context, builder, *p, lanes) for p in pairs))

    infer_global(function)(Template)
    for operands in (
        (_LanesType, _LanesType),
        (_LanesType, types.Number),
        (types.Number, _LanesType),
    ):
        lower_builtin(function, *operands)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, real, a, b: getattr(builder, "f" * real + name)(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, real, a, b: (builder.fcmp_ordered if real else builder.icmp_signed)(
        sign, a, b
    )


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, real, a, b: builder.select(_comparison(sign)(builder, real, a, b), a, b)


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """The lane-wise minimum; inside kernels only."""


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The lane-wise maximum; inside kernels only."""


for _function, _name in {
    operator.add: "add", operator.sub: "sub", operator.mul: "mul", operator.truediv: "div",
    operator.and_: "and_", operator.or_: "or_", operator.xor: "xor",
    operator.lshift: "shl", operator.rshift: "lshr",
}.items():  # fmt: skip
    _define(_function, _arithmetic(_name))
for _function, _name in {
    operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.eq: "==", operator.ne: "!=",
}.items():  # fmt: skip
    _define(_function, _comparison(_name), compares=True)
_define(minimum, _choice("<"))
_define(maximum, _choice(">"))


def _primitive(definition: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(definition)  # type: ignore[no-any-return]


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, width: int) -> Any:
    """Of a flat index, from which `width` items will be read or written."""
    fields = context.make_array(kind)(context, builder, array)
    if width and context.enable_boundscheck:
        first = builder.sext(index, cgutils.intp_t)
        for item in first, builder.add(first, cgutils.intp_t(width - 1)):
            cgutils.do_boundscheck(context, builder, item, fields.nitems)
    return builder.gep(fields.data, [index])


def _loader(width: int) -> Callable[..., Any]:
    def definition(_: Any, array: Any, start: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector = context.get_value_type(signature.return_type)
            address = _address(context, builder, array, values[0], values[1], width)
            return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

        return _LanesType(array.dtype, width)(array, types.intp), emit

    return _primitive(definition)


# Values from a contiguous array, at a flat index. Only lane-wise functions take a double vector.
load, load_double = _loader(WIDTH), _loader(DOUBLE)


@_primitive
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _splat(context, builder, values[2], lanes, _LanesType(array.dtype))
        address = _address(context, builder, array, values[0], values[1], vector.type.count)
        builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)

    return types.void(array, types.intp, lanes), emit


@_primitive
def gather(_: Any, array: Any, indices: Any, start: Any) -> Any:
    """The values at 16 indices, which are read from memory because that is quicker than lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.Constant(context.get_value_type(signature.return_type), None)
        first = _address(context, builder, indices, values[1], values[2], WIDTH)
        for lane in map(_INDEX, range(WIDTH)):
            index = builder.load(builder.gep(first, [lane]))
            item = builder.load(_address(context, builder, array, values[0], index, 1))
            vector = builder.insert_element(vector, item, lane)
        return vector

    return _LanesType(array.dtype)(array, indices, types.intp), emit


def _prefetch(builder: Any, address: Any) -> None:
    address = builder.bitcast(address, cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(_INDEX, (0, 3, 1)))


@_primitive
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching the cache line at a flat index. An index out of range does no harm."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _prefetch(builder, _address(context, builder, array, values[0], values[1], width=0))

    return types.void(array, types.intp), emit


@_primitive
def align_stack(_: Any) -> Any:
    """Call this once in a kernel, so that LLVM sets vectors aside on whole cache lines.

    Otherwise one may straddle two pages, by the luck of the process, and halve a loop's speed.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        anchor = cgutils.alloca_once(builder, ir.IntType(8))
        anchor.align = 64
        _prefetch(builder, anchor)  # A use that the optimiser keeps.

    return types.void(), emit


@_primitive
def lane_numbers(_: Any) -> Any:
    """0, 1, ..., 15."""
    numbers = ir.Constant(ir.VectorType(_INDEX, WIDTH), list(range(WIDTH)))
    return _LanesType(types.int32)(), lambda *_: numbers


@_primitive
def convert(_: Any, value: Any, dtype: Any) -> Any:
    """Convert each lane to `dtype`, or copy a scalar to every lane. Integers widen unsigned."""
    wanted = _LanesType(dtype.instance_type, getattr(value, "width", WIDTH))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not isinstance(value, _LanesType):
            return _splat(context, builder, values[0], value, wanted)
        if value.real != wanted.real:
            name = "fptosi" if value.real else "sitofp"
        elif value.dtype.bitwidth < wanted.dtype.bitwidth:
            name = "fpext" if value.real else "zext"
        else:
            name = "fptrunc" if value.real else "trunc"
        return getattr(builder, name)(values[0], context.get_value_type(wanted))

    return wanted(value, dtype), emit


@_primitive
def view(_: Any, lanes: Any, dtype: Any) -> Any:
    """The same bits as another type of the same width."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(signature.return_type))

    return _LanesType(dtype.instance_type, lanes.width)(lanes, dtype), emit


@_primitive
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    lanes = _common([yes, no])
    assert lanes is not None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], (yes, no), strict=True)
        return builder.select(values[0], *(_splat(context, builder, *p, lanes) for p in pairs))

    return lanes(mask, yes, no), emit


def _float_function(name: str) -> Callable[..., Any]:
    def definition(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            full_name = f"llvm.{name}.v{lanes.width}f{lanes.dtype.bitwidth}"
            return _call(builder, full_name, values[0].type, values[0])

        return lanes(lanes), emit

    return _primitive(definition)


@_primitive
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Fused multiply-add: a·b + c in float32, rounded once."""
    lanes = _common([a, b, c])
    assert lanes is not None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, (a, b, c), strict=True)
        terms = [_splat(context, builder, *pair, lanes) for pair in pairs]
        triple, _, features = context.codegen().magic_tuple()
        if "+fma" in features or not triple.startswith("x86"):
            return _call(builder, f"llvm.fma.v{lanes.width}f32", terms[0].type, *terms)
        # The C library would take far longer. This differs in the last bit once in about 2^29.
        exact = ir.VectorType(ir.DoubleType(), lanes.width)
        x, y, z = (builder.fpext(term, exact) for term in terms)
        return builder.fptrunc(builder.fadd(builder.fmul(x, y), z), terms[0].type)

    return lanes(a, b, c), emit


absolute = _float_function("fabs")
square_root = _float_function("sqrt")


@_primitive
def count_true(_: Any, mask: Any) -> Any:
    """How many lanes are true."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(WIDTH))
        return builder.ctpop(builder.zext(bits, ir.IntType(64)))

    return types.int64(mask), emit


# For each byte, the numbers of its set bits.
_SET_BITS = b"".join(
    bytes(bit for bit in range(8) if byte >> bit & 1).ljust(8, b"\0") for byte in range(256)
)


@_primitive
def append_true_lanes(_: Any, mask: Any, first: Any, array: Any, length: Any) -> Any:
    """Append `first` plus the number of each true lane to an int32 list; return its new length.

    The array needs room for 16 more. LLVM's own compress goes lane by lane without AVX-512.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word, eight = ir.IntType(64), ir.VectorType(_INDEX, 8)
        table = context.insert_const_bytes(builder.module, _SET_BITS, "lanes.set_bits")
        bits = builder.zext(builder.bitcast(values[0], ir.IntType(WIDTH)), word)
        firsts = _splat(context, builder, values[1], types.intp, _LanesType(types.int32))
        firsts, end = builder.shuffle_vector(firsts, firsts, eight(None)), values[3]
        for lane in 0, 8:
            byte = builder.and_(builder.lshr(bits, word(lane)), word(255))
            row = builder.gep(table, [builder.mul(byte, word(8))])
            row = builder.bitcast(row, ir.VectorType(ir.IntType(8), 8).as_pointer())
            numbers = builder.zext(builder.load(row, align=1), eight)
            numbers = builder.add(numbers, builder.add(firsts, eight([lane] * 8)))
            address = _address(context, builder, array, values[2], end, eight.count)
            builder.store(numbers, builder.bitcast(address, eight.as_pointer()), align=1)
            end = builder.add(end, builder.ctpop(byte))
        return end

    return types.intp(mask, types.intp, array, types.intp), emit


@_primitive
def popcount(_: Any, word: Any) -> Any:
    """How many bits of a scalar are set."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@_primitive
def multiply_high(_: Any, word: Any, limit: Any) -> Any:
    """⌊word · limit / 2^64⌋ for scalars, which turns 64 random bits into a draw below a limit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.uint64, types.int64), emit


def _scan(builder: Any, vector: Any, combine: Callable[[Any, Any], Any], filler: Any) -> Any:
    for distance in 1, 2, 4, 8:
        order = [lane - distance if lane >= distance else WIDTH + lane for lane in range(WIDTH)]
        picks = ir.Constant(ir.VectorType(_INDEX, WIDTH), order)
        vector = combine(vector, builder.shuffle_vector(vector, filler, picks))
    return vector


@_primitive
def prefix_sum(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        add = builder.fadd if lanes.real else builder.add
        return _scan(builder, values[0], add, ir.Constant(values[0].type, None))

    return lanes(lanes), emit


@_primitive
def reduce_max(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        best = _scan(builder, values[0], lambda a, b: _choice(">")(builder, True, a, b), values[0])
        return builder.extract_element(best, _INDEX(WIDTH - 1))

    return lanes.dtype(lanes), emit
