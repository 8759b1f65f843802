import { z } from 'zod';

/** Each of these chooses what code a program loads or runs, or makes it print what it sends. */
const DENIED = [
  /^(LD_|DYLD_|BASH_|GIT_(SSH|CONFIG|TRACE|CURL|SSL|PROXY))/,
  /^(PATH|HOME|SHELL|USER|LOGNAME|PWD|IFS|ENV|CDPATH|PS4|PROMPT_COMMAND|TMOUT)$/,
  /^(SHELLOPTS|BASHOPTS|POSIXLY_CORRECT|POSIX_PEDANTIC|SSH2?_CLIENT|BERTH_MARK|BERTH_COMMAND)$/,
  /^(GCONV_PATH|GLIBC_TUNABLES|LOCPATH|NLSPATH|HOSTALIASES|OPENSSL_CONF|OPENSSL_MODULES|SSLKEYLOGFILE)$/,
  /^(NODE_OPTIONS|NODE_PATH|PYTHON(PATH|HOME|STARTUP)|PERL5?(LIB|OPT)|RUBY(LIB|OPT)|JAVA_TOOL_OPTIONS)$/,
  /^(GIT_(DIR|EXEC_PATH|ASKPASS|TEMPLATE_DIR|EXTERNAL_DIFF)|SSH_ASKPASS|GH_DEBUG)$/,
];

export const variableNameSchema = z
  .string()
  .regex(/^[A-Za-z_]\w{0,127}$/, 'use up to 128 letters, digits and underscores, starting with a letter')
  .refine(
    (name) => !DENIED.some((pattern) => pattern.test(name.toUpperCase())),
    'this name changes how programs start, and is not allowed; choose another',
  );
