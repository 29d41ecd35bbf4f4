const M = 0xc6a4a7935bd1e995n;
const NIL = 1723n;
const STRING_SEED = 11n;

const times = (a: bigint, b: bigint): bigint => BigInt.asUintN(64, a * b);
const fold = (a: bigint): bigint => a ^ (a >> 47n);

/** MurmurHash64A, which is Lean's hash of a string. */
function murmur(bytes: Buffer): bigint {
  const whole = bytes.length - (bytes.length % 8);
  let hash = STRING_SEED ^ times(BigInt(bytes.length), M);
  for (let at = 0; at < whole; at += 8) hash = times(hash ^ times(fold(times(bytes.readBigUInt64LE(at), M)), M), M);
  if (whole < bytes.length) hash = times(hash ^ Buffer.concat([bytes.subarray(whole)], 8).readBigUInt64LE(), M);
  return fold(times(fold(hash), M));
}

/** Hashes combined in order, as a Lake trace shows the result. */
export function mixed(hashes: bigint[]): string {
  const result = hashes.reduce((sum, hash) => times(sum ^ fold(times(hash, M)) ^ M, M), NIL);
  return result.toString(16).padStart(16, '0');
}

/** The hash that Lake records for a source with this normalised text. */
export function textHash(text: string): string {
  return mixed([murmur(Buffer.from(text))]);
}
