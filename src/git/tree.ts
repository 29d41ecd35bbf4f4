/** One commit of the swarm's repository. Paths are relative, with forward slashes. */
export interface Tree {
  read(path: string): Promise<string | undefined>;
  /** The paths of the files below a folder, at any depth. A prefix picks among its entries, without a scan. */
  list(folder: string, prefix?: string): Promise<string[]>;
  /** The files below a folder, each with git's id for its content. No file is read. */
  ids(folder: string): Promise<Map<string, string>>;
}

/** The next commit. Reads see its own writes. */
export interface Draft extends Tree {
  write(path: string, text: string): void;
  remove(path: string): void;
}
