package postgresql

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// connectionOptions are libpq's, up to PostgreSQL 18, and the two that only its URLs take.
var connectionOptions = strings.Fields(`
	application_name channel_binding client_encoding connect_timeout dbname fallback_application_name gssdelegation
	gssencmode gsslib host hostaddr keepalives keepalives_count keepalives_idle keepalives_interval krbsrvname
	load_balance_hosts max_protocol_version min_protocol_version oauth_client_id oauth_client_secret oauth_issuer
	oauth_scope options passfile password port replication require_auth requirepeer scram_client_key scram_server_key
	service ssl_max_protocol_version ssl_min_protocol_version sslcert sslcertmode sslcompression sslcrl sslcrldir sslkey
	sslkeylogfile sslmode sslnegotiation sslpassword sslrootcert sslsni target_session_attrs tcp_user_timeout user
	requiressl ssl`)

// secretOptions are the connectionOptions whose values are secret.
var secretOptions = []string{"password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key"}

var (
	urlPassword  = regexp.MustCompile(`^postgres(?:ql)?://[^:@/]*:[^@/]+@`)
	conninfoPair = regexp.MustCompile(`(?s)^\s*([^\s=]+)\s*=\s*('(?:[^'\\]|\\.)*'|(?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*|$)`)
	conninfoURL  = regexp.MustCompile(`(?s)^postgres(?:ql)?://(?:[^@/]*@)?([^/?]*)([^?]*)(?:\?(.*))?$`)
	hostAndPort  = regexp.MustCompile(`^(?:\[[^\]]+\]|[^:@\[\]]*)(?::\d*)?$`)
)

// CheckConninfo refuses a connection string that the server could not parse, or would part in the middle of its
// password. The server's own error quotes the piece at fault, to the client and in its log.
func (c *Client) CheckConninfo(conninfo string) error {
	// libpq allowed spaces in a URL until then.
	return validateConninfo(conninfo, !c.atLeast(version18))
}

func validateConninfo(conninfo string, spacesInURL bool) error {
	if parts := conninfoURL.FindStringSubmatch(conninfo); parts != nil {
		decoded, err := url.PathUnescape(conninfo)
		if err == nil && !strings.ContainsRune(decoded, 0) && (spacesInURL || !strings.Contains(conninfo, " ")) &&
			wellFormedURL(parts[1], parts[2], parts[3]) {
			return nil
		}
		return client.Errorf(nil, "the connection URL is malformed, or has a parameter that libpq lacks").
			WithRemedy("Percent-encode each space, @, /, & and %% in the password and the other parts, a space as %%20.")
	}
	for rest := conninfo; strings.TrimSpace(rest) != ""; {
		pair := conninfoPair.FindStringSubmatch(rest)
		if pair == nil || !slices.Contains(connectionOptions, pair[1]) || strings.ContainsRune(pair[0], 0) {
			return client.Errorf(nil, "the connection string is not made of libpq's keywords, each with = and a value").
				WithRemedy(`Put a value that has a space in single quotes, and write \' and \\ for a quote and a backslash in it.`)
		}
		rest = rest[len(pair[0]):]
	}
	return nil
}

func wellFormedURL(hosts, path, query string) bool {
	for host := range strings.SplitSeq(hosts, ",") {
		if !hostAndPort.MatchString(host) {
			return false
		}
	}
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, assigned := strings.Cut(parameter, "=")
		if parameter != "" && (!assigned || strings.Contains(value, "=") || !slices.Contains(connectionOptions, name)) {
			return false
		}
	}
	return !strings.Contains(path, "@")
}

// holdsSecret reports whether a connection string has a password or a key in it, or cannot be parsed.
func holdsSecret(conninfo string) bool {
	if validateConninfo(conninfo, true) != nil {
		return true
	}
	if parts := conninfoURL.FindStringSubmatch(conninfo); parts != nil {
		for parameter := range strings.SplitSeq(parts[3], "&") {
			if name, value, _ := strings.Cut(parameter, "="); value != "" && slices.Contains(secretOptions, name) {
				return true
			}
		}
		return urlPassword.MatchString(conninfo)
	}
	for rest := conninfo; strings.TrimSpace(rest) != ""; {
		pair := conninfoPair.FindStringSubmatch(rest)
		if pair[2] != "" && pair[2] != "''" && slices.Contains(secretOptions, pair[1]) {
			return true
		}
		rest = rest[len(pair[0]):]
	}
	return false
}
