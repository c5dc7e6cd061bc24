declare module "picomatch" {
  export default function picomatch(globs: string[], options: Record<string, boolean>): (path: string) => boolean;
}
