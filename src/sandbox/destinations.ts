import type { Config } from "../config/schema.ts";
import { words } from "./environment.ts";

const PUBLIC_REGISTRIES = words(`
  registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com nodejs.org jsr.io npm.jsr.io pypi.org files.pythonhosted.org
  crates.io index.crates.io static.crates.io proxy.golang.org sum.golang.org rubygems.org index.rubygems.org
  repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org repo.packagist.org api.nuget.org
  repo.hex.pm builds.hex.pm pub.dev`);

/** What a command may connect to. */
export interface Destinations {
  /** Through the proxy: `name`, `*.name` or either with `:port`. */
  hosts: string[];
  /** On the host's loopback. */
  ports: number[];
}

/** `registryText` is given during set-up: the user's package settings, of which every URL is a registry. */
export function destinations(settings: Config["sandbox"], registryText?: string): Destinations {
  const registries = registryText === undefined ? [] : [...PUBLIC_REGISTRIES, ...hostsIn(registryText)];
  const ports = new Set(settings.ports);
  const hosts = new Set<string>();
  for (const host of [...settings.hosts, ...registries]) {
    // Clients go to loopback directly, not through a proxy.
    const port = /^(?:localhost|127\.0\.0\.1):(\d+)$/i.exec(host)?.[1];
    if (port === undefined) hosts.add(host);
    else ports.add(Number(port));
  }
  return { hosts: [...hosts], ports: [...ports] };
}

function hostsIn(text: string): string[] {
  const urls = (text.match(/https?:\/\/[^\s"',|]+/g) ?? []).filter((url) => URL.canParse(url));
  return urls
    .map((url) => new URL(url))
    .map((url) => `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`);
}
