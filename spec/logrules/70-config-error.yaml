# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: CONFIG_ERROR
meaning: Configuration is malformed or invalid.
suggestedCheck: Run the program's own configuration test, and review the latest edit to the file or variable that it names.
codes: [CONFIG_ERROR, INVALID_CONFIG]
causes:
  - '(unknown|unrecognized|unrecognised|unsupported|invalid|bad|illegal|duplicate) (\w+ )?(directive|setting|option|keyword|section|lvalue|key name|variable|flag|config|configuration)'
  - '(unknown|unrecognized|invalid) (parameter "|key ''\w+'' in section|command ''\w+'', perhaps)\S*'
  - 'invalid value for (parameter|option|setting|flag|config\w*)|bad unit file setting|flag provided but not defined'
  - 'directive (is )?(not allowed|duplicate|is not terminated|has no opening)|invalid number of arguments in'
  - 'config(uration)?( file)?( \S+)? (is invalid|is not valid|is malformed|contains errors|has errors|syntax error|parse error)'
  - '(syntax|parse|parsing) error\W.{0,100}(\.(conf|cn?f|cfg|ini|toml|ya?ml|env)|config\w*|caddyfile)'
  - '(\.(conf|cnf|cfg|ini|toml|ya?ml|env)|config\w*|caddyfile)\W.{0,100}((syntax|parse|parsing) error|invalid character|unexpected (token|end))'
  - 'yaml: (line \d+|unmarshal errors)|toml: (line|error|expected)|mapping values are not allowed|yaml\.\w+\.\w+error|yamlexception|tomldecodeerror|psych::syntaxerror'
  - '(missing|required) (\w+ ){0,2}(environment variable|env var|setting|configuration|config key|config value|config option)s?'
  - '(environment variable|env var|setting)( \S+)? (is required|must be set|must not be empty|(is )?not (set|defined)|is missing)'
  - '[a-z]+_\w+ (is required|must be set)'
  - 'could not resolve placeholder|failed to bind properties'
  - 'service has no execstart|has more than one execstart\S*|assignment outside of section'
  - 'additional propert(y|ies) \S+ (is )?not allowed|validation errors? for \w*(settings|config)|line unrecognized'
hints:
  - 'improperlyconfigured|\w*config(uration)?(error|exception)|misconfigur(ed|ation)'
  - 'config(uration)?( file)?( \S+)? (error|test failed|check failed|validation failed)'
  - '(errors?|problems?) (found )?in (\w+ )?config(uration)?'
  - '(cannot|can.?t|could ?n.t|unable to|failed to|error) (pars|load|read|validat|adapt|decod|unmarshal)\w* (\w+ ){0,2}(config|configuration|settings|_\.(conf|toml|ya?ml))'
  - 'unable to configure|failed to parse \w+ (\w+ )?(value|specifier|specification|setting)'
  - '\[emerg\] .{0,200} in _\.conf:\d+|nginx: \[emerg\]'
  - '_\.(conf|cn?f|cfg|ini|toml|ya?ml|env)\W{1,3}(line )?\d+\W.{0,80}(missing|unknown|invalid|unexpected|expected|bad|error)'
  - 'field (\S+ )?not found'
  - '(cannot|must( not)?) be (greater|less|larger|smaller) than \S*[a-z]_\w+'
  - 'bad (minute|hour|day-of-\w+|month)'
examples:
  - 'nginx: [emerg] "server" directive is not allowed here in /etc/nginx/nginx.conf:88'
  - '/etc/ssh/sshd_config: line 31: Bad configuration option: PermitRootLogn'
  - '*** FATAL CONFIG FILE ERROR (Redis 7.0.15) ***'
  - 'AH00526: Syntax error on line 14 of /etc/apache2/sites-enabled/shop.conf:'
  - 'yaml: line 12: did not find expected key'
  - "/etc/systemd/system/api.service:7: Unknown key name 'ExecStrat' in section 'Service', ignoring."
  - "[ERROR] unknown variable 'max_conections=200'"
  - 'fatal: missing required environment variable DATABASE_URL'
  - 'nginx: configuration file /etc/nginx/nginx.conf test failed'
  - 'FATAL:  invalid value for parameter "statement_timeout": "soon"'
  - 'fatal: /etc/mail/relay.cf, line 9: missing ''='' after attribute name'
