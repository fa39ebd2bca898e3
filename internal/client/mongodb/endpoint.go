package mongodb

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const defaultPort = "27017"

// routingOptions say how to find the deployment from the URL's hosts, so an application needs them too.
var routingOptions = []string{"directConnection", "loadBalanced", "replicaSet", "srvServiceName"}

// Endpoint says where applications reach the deployment. database is where their user is, if known.
func (c *Client) Endpoint(database string) client.Endpoint {
	address := c.drivers.address
	endpoint := client.Endpoint{Scheme: address.scheme, Options: url.Values{}}
	for _, host := range address.hosts {
		switch {
		case strings.HasSuffix(host, ".sock"):
		case address.scheme == schemeHosts && (&url.URL{Host: host}).Port() == "":
			endpoint.Addresses = append(endpoint.Addresses, host+":"+defaultPort)
		default:
			endpoint.Addresses = append(endpoint.Addresses, host)
		}
	}
	for _, name := range routingOptions {
		if value := address.option(name); value != "" {
			endpoint.Options.Set(name, value)
		}
	}
	if database != "" {
		// The path alone would lose to an authSource in the DNS records.
		endpoint.Options.Set("authSource", database)
	}

	// Naming a certificate turns TLS on too. Only the scheme mongodb+srv has it on by default.
	stated := cmp.Or(address.option("tls"), address.option("ssl"))
	switch {
	case c.drivers.settings.TLS != nil, stated == "true", stated == "" && tlsOption.MatchString("&"+address.query):
		endpoint.Options.Set("tls", "true")
	case stated == "false" && address.scheme == schemeSRV:
		endpoint.Options.Set("tls", stated)
	}
	return endpoint
}

var tlsOption = regexp.MustCompile(`(?i)[&;](tls|ssl)(CAFile|Certificate|ClientCertificate|PrivateKey)`)

// option returns the last value of an option, whose name has any letter case.
func (s connectionString) option(name string) (value string) {
	for pair := range strings.FieldsFuncSeq(s.query, func(r rune) bool { return r == '&' || r == ';' }) {
		if key, escaped, _ := strings.Cut(pair, "="); strings.EqualFold(key, name) {
			value, _ = url.QueryUnescape(escaped) // The driver has accepted it.
		}
	}
	return value
}
