/**
 * The entries of x, column by column, as whole numbers: these are several times quicker to write and
 * to read than CmdStan's CSV. lfo_core/engine/run.py turns them back. Up to 100 they keep six
 * decimals, and beyond that eight digits, as far as 1e10.
 */
array[] int printable(data matrix x) {
  return to_int(to_array_1d(round(1e8 * asinh(fmin(fmax(to_vector(x), -1e10), 1e10) / 100))));
}
