extern "C" double maybe_throw(int kind) {
  if (kind == 1) throw 1;
  if (kind == 2) throw 'c';
  return 1.5;
}
