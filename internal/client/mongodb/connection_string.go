package mongodb

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	schemeHosts = "mongodb"
	schemeSRV   = "mongodb+srv"
)

// hostList cuts the hosts out of a connection string, as net/url allows only one.
var hostList = regexp.MustCompile(`(?s)^([^/]*//(?:[^/?#]*@)?)([^/?#@]*)(.*)$`)

// connectionString is a URL taken apart, so that it can be put together with another password.
type connectionString struct {
	scheme, username, password string
	hosts                      []string
	// path and query are escaped.
	path, query string
}

func parseConnectionString(settings client.Settings) (connectionString, error) {
	text := strings.TrimSpace(settings.URL)
	parsed, err := client.ParseURL(hostList.ReplaceAllString(text, "${1}hosts${3}"), schemeHosts, schemeSRV)
	if err != nil {
		return connectionString{}, err
	}
	hosts := hostList.FindStringSubmatch(text)
	if hosts == nil || hosts[2] == "" {
		return connectionString{}, client.Errorf(nil, "the URL names no host").WithRemedy("Write it as mongodb://host:port.")
	}
	address := connectionString{
		scheme:   parsed.Scheme,
		username: cmp.Or(settings.Username, parsed.User.Username()),
		hosts:    strings.Split(hosts[2], ","),
		path:     cmp.Or(parsed.EscapedPath(), "/"),
		query:    parsed.RawQuery,
	}
	address.password, _ = parsed.User.Password()

	password := address.password
	if settings.Password != nil {
		password = "not known yet"
	}
	if password != "" && address.username == "" {
		return connectionString{}, client.Errorf(nil, "there is a password but no username").
			WithRemedy("Set username, or put it in the URL.")
	}
	_, err = address.withoutLookup().driverOptions(password)
	return address, err
}

// withoutLookup returns what the driver can check without asking DNS for SRV records.
func (s connectionString) withoutLookup() connectionString {
	if s.scheme == schemeSRV {
		s.scheme = schemeHosts
		s.query = strings.Trim(srvOption.ReplaceAllString("&"+s.query, ""), "&")
	}
	return s
}

var srvOption = regexp.MustCompile(`(?i)&srv[^&]*`)

func (s connectionString) driverOptions(password string) (*options.ClientOptions, error) {
	var login string
	switch {
	case password != "":
		login = url.UserPassword(s.username, password).String() + "@"
	case s.username != "":
		login = url.User(s.username).String() + "@"
	}
	// The driver takes the first "@" for the end of the login, wherever it is.
	query := strings.ReplaceAll(s.query, "@", "%40")
	driver := options.Client().ApplyURI(s.scheme + "://" + login + strings.Join(s.hosts, ",") + s.path + "?" + query)

	err := client.ClassifyNetwork(driver.Validate())
	if err == nil || client.IsTransient(err) {
		return driver, err
	}
	return nil, client.Conceal(client.Errorf(nil, "the URL is not a valid connection string: %v", err).
		WithRemedy("Check its ports and its options. It has the form mongodb://host:port,host:port/?option=value."), password)
}
