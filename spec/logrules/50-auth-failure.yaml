# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: AUTH_FAILURE
meaning: A dependency rejected the service's own credentials.
suggestedCheck: See whether the password, key or token was changed or has expired, and whether the service has the current one.
codes: [AUTH_FAILURE, EAUTH, WRONGPASS, NOAUTH, ER_ACCESS_DENIED_ERROR]
causes:
  - 'permission denied \((publickey|password|keyboard|gssapi)\S*'
  - 'access denied for user \S+ \(using password'
  - 'er_access_denied_error|wrongpass|noauth|eauth|access_refused'
  - '(authentication|auth|sasl|login) (has )?(failed|failure|error|rejected|unsuccessful|was refused)'
  - '(failed|unable) to (authenticate|log ?in)|could not authenticate'
  - '(invalid|incorrect|wrong|bad|expired|revoked|rejected) (\w+ )?(credentials?|password|username|api[ _-]?key|(access|auth|api|bearer|refresh) token|access key|client secret|login|auth)'
  - '(credentials?|password|api[ _-]?key|token|access key( id)?) (\w+ ){0,5}(is invalid|are invalid|expired|revoked|rejected|not accepted|not valid|is incorrect)'
  - 'invalid_(client|grant|token|api_key|auth)|unauthorized_client'
  - 'invalidaccesskeyid|invalidclienttokenid|signaturedoesnotmatch|expiredtoken\w*|unrecognizedclientexception'
  - 'no pg_hba\.conf entry|no password supplied|no basic auth credentials|http basic: access denied'
  - '53[45][ -]5\.7\.\d+'
  - 'authorization (violation|failed)'
  - 'signature (\S+ ){0,3}does not match'
  - 'bad authorization|(exception|error) authenticating'
hints:
  - '\w*(authentication|badcredentials)(error|exception|failed)\w*'
  - 'unauthori[sz]ed|unauthenticated|authentication (is )?required|requires authentication'
  - '(status|code|http|error|returned|responded with)\W{1,3}401'
examples:
  - 'FATAL:  password authentication failed for user "shop"'
  - "Access denied for user 'blog'@'localhost' (using password: YES)"
  - 'git@git.example.com: Permission denied (publickey).'
  - 'NOAUTH Authentication required.'
  - 'SASL authentication failed; server smtp.example.com[192.0.2.25] said: 535 5.7.8 Bad credentials'
  - 'Invalid API Key provided'
  - 'upload failed: 401 Unauthorized'
  - 'The security token included in the request is expired'
  - 'ACCESS_REFUSED - Login was refused using authentication mechanism PLAIN'
