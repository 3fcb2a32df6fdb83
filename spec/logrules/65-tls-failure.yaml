# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: TLS_FAILURE
meaning: A TLS handshake, a certificate check or an issuance failed.
suggestedCheck: Check the certificate's dates, names and chain, that its key matches, and the server's clock.
codes: [TLS_FAILURE, CERT_HAS_EXPIRED, DEPTH_ZERO_SELF_SIGNED_CERT, SELF_SIGNED_CERT_IN_CHAIN, UNABLE_TO_VERIFY_LEAF_SIGNATURE, ERR_TLS_CERT_ALTNAME_INVALID]
overrides:
  - 'failed to authenticate some domains'
causes:
  - 'cert(ificate)? (\S+ ){0,2}(has expired|is expired|expired|is not yet valid|(is|was|has been) revoked|(is )?not (trusted|verified|valid)|is invalid|(does|did) ?n.t match)'
  - '(expired|invalid|untrusted|bad|revoked|unknown) (\w+ )?(certificate|ca)'
  - 'certificate[ _](verify|verification|validation)[ _](has )?(failed|failure|error)'
  - '(unable|failed) to (verify|validate|get) (\w+ ){0,3}certificate'
  - 'certificate (problem|signed by unknown authority|is valid for)|self.signed certificate in|(error|problem|reason|failed)\W+self.signed certificate'
  - 'x509: \w+'
  - 'cert_has_expired|\w*self_signed_cert\w*|unable_to_(verify_leaf|get_issuer)\w*|err_(tls|ssl|cert)_\w+'
  - 'pkix path (building|validation) failed'
  - 'key values mismatch|private key does not match'
  - 'no alternative certificate subject name|no subject alternative|hostname mismatch|does not match certificate'
  - 'wrong[ _]version[ _]number|no shared cipher|(tlsv1[\d.]*|sslv3|ssl/tls)[ _]alert\w*|fatal alert'
  - 'acme:error:(unauthorized|ratelimited|caa|tls)|too many certificates'
hints:
  - '(tls|ssl) (\w+ )?(error|failed|failure)|handshake (failed|failure|error)|error in (ssl|tls)'
  - 'ssl_\w+(\(.{0,80}\))? (failed|error)|ssl routines|ssl library error'
  - '(error|failed)\W+tls: \w+|tls: (failed|handshake|first record|no|bad|protocol)'
  - '\w*(ssl(handshake|certverification|peerunverified)?|certificate\w*)(error|exception)'
  - '(cannot|can.?t|could ?n.t|unable to|failed to|error) (renew|obtain|get|issue|load)(ing)? (\w+ ){0,2}cert(ificate)?s?'
  - 'challenges? (have |has )?failed|renewals? failed|[1-9]\d* renew failure'
  - 'error during (ssl|tls)'
examples:
  - 'x509: certificate signed by unknown authority'
  - '[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: unable to get local issuer certificate'
  - 'javax.net.ssl.SSLHandshakeException: PKIX path building failed'
  - 'nginx: [emerg] SSL_CTX_use_PrivateKey("/etc/ssl/site.key") failed (SSL: error:05800074:x509 certificate routines::key values mismatch)'
  - 'Error: self-signed certificate in certificate chain'
  - 'remote error: tls: handshake failure'
  - '{"level":"error","logger":"tls.obtain","msg":"could not get certificate from issuer","identifier":"shop.example.com"}'
  - 'Challenge failed for domain shop.example.com'
