package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const defaultPort = "3306"

// The values of ssl-mode, as the mysql program defines them.
const (
	modeDisabled       = "DISABLED"
	modePreferred      = "PREFERRED"
	modeRequired       = "REQUIRED"
	modeVerifyCA       = "VERIFY_CA"
	modeVerifyIdentity = "VERIFY_IDENTITY"
)

// urlOptions are the parameters of a URL.
type urlOptions struct {
	socket, mode, authority, certificate, key string
}

// parseURL returns the driver's settings, and the database that the URL names.
func parseURL(settings client.Settings) (*mysqldriver.Config, string, error) {
	address, err := client.ParseURL(settings.URL, "mysql", "mariadb")
	if err != nil {
		return nil, "", err
	}
	options, err := parseOptions(address.RawQuery)
	if err != nil {
		return nil, "", err
	}

	config := mysqldriver.NewConfig()
	config.DialFunc, config.Logger, config.MultiStatements = settings.Dial, &mysqldriver.NopLogger{}, true
	config.User = cmp.Or(settings.Username, address.User.Username())
	config.Passwd, _ = address.User.Password()
	switch {
	case options.socket != "":
		config.Net, config.Addr = "unix", options.socket
	case address.Hostname() != "":
		config.Net, config.Addr = "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), defaultPort))
	default:
		return nil, "", client.Errorf(nil, "the URL names no host").
			WithRemedy("Write it as mysql://host:port, or as mysql://localhost?socket=/path for a Unix socket.")
	}
	if config.User == "" {
		return nil, "", client.Errorf(nil, "no user is named").
			WithRemedy("Set username, or write the URL as mysql://user@host.")
	}

	if config.TLS = settings.TLSFor(address.Hostname()); config.TLS == nil {
		if config.TLS, err = options.tls(address.Hostname()); err != nil {
			return nil, "", err
		}
		config.AllowFallbackToPlaintext = options.mode == modePreferred
	}
	// Cloud tokens are sent as they are, so only where TLS cannot be negotiated away.
	config.AllowCleartextPasswords = config.TLS != nil && !config.AllowFallbackToPlaintext
	return config, strings.TrimPrefix(address.Path, "/"), nil
}

// endpointOf returns the address, and the strictest ssl-mode that the driver's settings show to work.
func endpointOf(config *mysqldriver.Config) client.Endpoint {
	endpoint := client.Endpoint{Scheme: "mysql"}
	if config.Net == "tcp" {
		endpoint.Addresses = []string{config.Addr}
	}
	if config.TLS == nil || config.AllowFallbackToPlaintext {
		return endpoint
	}
	mode, verifies := modeRequired, !config.TLS.InsecureSkipVerify
	switch host, _, _ := net.SplitHostPort(config.Addr); {
	case verifies && config.TLS.ServerName == host:
		mode = modeVerifyIdentity
	case verifies || config.TLS.VerifyConnection != nil:
		mode = modeVerifyCA
	}
	endpoint.Options = url.Values{"ssl-mode": {mode}}
	return endpoint
}

func parseOptions(rawQuery string) (urlOptions, error) {
	const remedy = "The parameters are ssl-mode, ssl-ca, ssl-cert, ssl-key and socket."
	var options urlOptions
	parameters, err := url.ParseQuery(rawQuery)
	if err != nil {
		return options, client.Errorf(nil, "the URL's parameters are malformed").WithRemedy(remedy)
	}
	fields := map[string]*string{
		"socket": &options.socket, "sslmode": &options.mode,
		"sslca": &options.authority, "sslcert": &options.certificate, "sslkey": &options.key,
	}
	for name := range parameters {
		field, known := fields[strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))]
		if !known {
			return options, client.Errorf(nil, "the URL has the unknown parameter %q", name).WithRemedy(remedy)
		}
		*field = parameters.Get(name)
	}
	options.mode = strings.ToUpper(strings.ReplaceAll(options.mode, "-", "_"))
	switch {
	case options.mode != "":
	case options.authority != "":
		options.mode = modeVerifyCA
	default:
		options.mode = modePreferred
	}
	return options, nil
}

func (o urlOptions) tls(host string) (*tls.Config, error) {
	//nolint:gosec // The weaker modes ask for this.
	config := &tls.Config{ServerName: host, InsecureSkipVerify: o.mode != modeVerifyIdentity}
	switch o.mode {
	case modeDisabled:
		return nil, nil //nolint:nilnil // No settings mean no TLS.
	case modePreferred, modeRequired, modeVerifyIdentity:
	case modeVerifyCA:
		config.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state, config.RootCAs) }
	default:
		return nil, client.Errorf(nil, "the URL's ssl-mode is unknown").
			WithRemedy("Use DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY.")
	}
	if o.authority != "" {
		pem, err := os.ReadFile(o.authority)
		if err != nil {
			return nil, fmt.Errorf("reading ssl-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New("the file of ssl-ca holds no certificate in PEM")
		}
	}
	if o.certificate != "" || o.key != "" {
		pair, err := tls.LoadX509KeyPair(o.certificate, o.key)
		if err != nil {
			return nil, fmt.Errorf("reading ssl-cert and ssl-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// verifyChain checks who issued the server's certificate, but not the name in it.
func verifyChain(state tls.ConnectionState, roots *x509.CertPool) error {
	if len(state.PeerCertificates) == 0 {
		return errors.New("the server sent no certificate")
	}
	intermediates := x509.NewCertPool()
	for _, certificate := range state.PeerCertificates[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates})
	return err
}
