import type { Env } from "../config/env.ts";

/** Variables that name a folder or file which a toolchain reads, so that the sandbox shows it. */
export const TOOLCHAIN_VARIABLES = words(`
  ANDROID_HOME ANDROID_SDK_ROOT ASDF_DATA_DIR ASDF_DIR DEVELOPER_DIR DOTNET_ROOT FNM_DIR GEM_HOME GOROOT JAVA_HOME
  LOCALE_ARCHIVE MISE_DATA_DIR NVM_DIR PLAYWRIGHT_BROWSERS_PATH PYENV_ROOT RBENV_ROOT RUSTUP_HOME SDKMAN_DIR SDKROOT
  VOLTA_HOME CARGO_HTTP_CAINFO CURL_CA_BUNDLE GIT_SSL_CAINFO NIX_SSL_CERT_FILE NODE_EXTRA_CA_CERTS NPM_CONFIG_CAFILE
  npm_config_cafile PIP_CERT PIP_FIND_LINKS REQUESTS_CA_BUNDLE SSL_CERT_DIR SSL_CERT_FILE`);

/** Variables whose URLs are package registries. */
export const REGISTRY_VARIABLES = words(`
  COREPACK_NPM_REGISTRY GOPROXY GOSUMDB NPM_CONFIG_REGISTRY npm_config_registry PIP_EXTRA_INDEX_URL PIP_FIND_LINKS
  PIP_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_INDEX UV_INDEX_URL YARN_NPM_REGISTRY_SERVER YARN_REGISTRY`);

const GENERAL = words(`
  HOME LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LOGNAME PATH SHELL TZ USER
  AR CC CFLAGS CPATH CPPFLAGS CXX CXXFLAGS LD_LIBRARY_PATH LDFLAGS LIBRARY_PATH PKG_CONFIG_PATH
  COREPACK_ENABLE_AUTO_PIN COREPACK_INTEGRITY_KEYS GEM_PATH GOFLAGS GONOPROXY GONOSUMDB GOPRIVATE GOTOOLCHAIN
  PIP_DISABLE_PIP_VERSION_CHECK PIP_TRUSTED_HOST PYENV_VERSION PYTHONDONTWRITEBYTECODE RBENV_VERSION RUSTFLAGS
  RUSTUP_TOOLCHAIN UV_NATIVE_TLS NODE_USE_SYSTEM_CA`);

/** Variables that the sandbox sets for itself. */
const UNCONFINED_ONLY = words(`
  CARGO_HOME GOCACHE GOMODCACHE GOPATH PNPM_HOME TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
  HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy NODE_USE_ENV_PROXY`);

const UNATTENDED = { CI: "true", NO_COLOR: "1", TERM: "dumb", PAGER: "cat", GIT_TERMINAL_PROMPT: "0" };

/** What every command may see of the runtime's environment, before the names in `sandbox.env`. */
export function allowedEnv(env: Env, confined: boolean): Env {
  const names = [...GENERAL, ...TOOLCHAIN_VARIABLES, ...REGISTRY_VARIABLES];
  const safe = Object.entries(pick(env, names)).map(([name, value]) => [name, withoutLogins(value)]);
  return { ...Object.fromEntries(safe), ...(confined ? {} : pick(env, UNCONFINED_ONLY)), ...UNATTENDED };
}

export function pick(env: Env, names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])));
}

/** Removes `user:password@` from every URL. */
export function withoutLogins(text: string): string {
  return text.replace(/:\/\/[^/\s]*@/g, "://");
}

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}
