package postgresql

import (
	"crypto/tls"
	"net/url"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Endpoint returns where applications reach the server: the client's hosts, other than local sockets.
func (c *Client) Endpoint() client.Endpoint {
	return c.endpoint
}

func applicationEndpoint(config *pgx.ConnConfig, address string) client.Endpoint {
	endpoint := client.Endpoint{Scheme: "postgresql", Options: url.Values{}}
	// The driver has an attempt for each host, and two where it may use TLS or not.
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	var modes []string
	for _, attempt := range append([]*pgconn.FallbackConfig{first}, config.Fallbacks...) {
		if network, node := pgconn.NetworkAddress(attempt.Host, attempt.Port); network != "unix" {
			endpoint.Addresses, modes = append(endpoint.Addresses, node), append(modes, sslMode(attempt.TLSConfig))
		}
	}
	endpoint.Addresses = slices.Compact(endpoint.Addresses)
	if modes = sortedSet(modes); len(modes) == 1 {
		endpoint.Options.Set("sslmode", modes[0])
	}

	// Without it, an application would take the first host that answers, standby or not.
	const chooser = "target_session_attrs"
	_, query, _ := strings.Cut(strings.TrimSpace(address), "?")
	if options, _ := url.ParseQuery(query); len(endpoint.Addresses) > 1 && options.Has(chooser) {
		endpoint.Options.Set(chooser, options.Get(chooser))
	}
	return endpoint
}

func sslMode(config *tls.Config) string {
	switch {
	case config == nil:
		return "disable"
	case !config.InsecureSkipVerify:
		return "verify-full"
	case config.VerifyPeerCertificate != nil:
		return "verify-ca"
	}
	return "require"
}
