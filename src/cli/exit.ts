export const EXIT = {
  done: 0,
  /** Some goal is not proved, a file does not compile, or a check says no. */
  unfinished: 1,
  usage: 2,
  infrastructure: 3,
  /** As shells report an end by Ctrl-C. */
  interrupted: 130,
} as const;
