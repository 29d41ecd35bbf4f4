/** A file that ships in this package. The command's chunks lie as deep in it as this module does. */
export const packageFile = (path: string): URL => new URL(`../../${path}`, import.meta.url);
