/** One commit of the swarm's repository. Paths are relative, with forward slashes. */
export interface Tree {
  read(path: string): Promise<string | undefined>;
  /** The paths of the files below a folder, at any depth. A prefix picks among its entries, without a scan. */
  list(folder: string, prefix?: string): Promise<string[]>;
  /** The files below a folder, each with git's id for its content. No file is read. */
  ids(folder: string): Promise<Map<string, string>>;
  /**
   * The paths in which the folder `root` on disk differs from a folder of this commit, but for new files whose names
   * start with a dot. A new clone within `root` is one path, which ends in a slash. Nothing when there is no such folder.
   */
  changedOnDisk?(folder: string, root: string): Promise<string[] | undefined>;
}

/** The next commit. Reads see its own writes. */
export interface Draft extends Tree {
  write(path: string, text: string): void;
  remove(path: string): void;
}
