package client

import (
	"net/url"
	"slices"
	"strings"
)

// ParseURL parses a server's URL and lower-cases its scheme, which must be one
// of those given. Its errors never quote the URL.
func ParseURL(address string, schemes ...string) (*url.URL, error) {
	const remedy = "Write it as %s://host:port. Percent-encode a password in it, " +
		"or set username and password apart from it."
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return nil, Errorf(nil, "the URL is malformed").WithRemedy(remedy, schemes[0])
	}
	if !slices.Contains(schemes, parsed.Scheme) {
		return nil, Errorf(nil, "the URL does not start with %s://", strings.Join(schemes, ":// or ")).
			WithRemedy(remedy, schemes[0])
	}
	// An unescaped "/", "?" or "#" in a password turns its start into the host.
	if strings.Contains(parsed.EscapedPath()+parsed.EscapedFragment(), "@") || hasStrayAt(parsed.RawQuery) {
		return nil, Errorf(nil, `the URL has an "@" after its host`).WithRemedy(remedy, schemes[0])
	}
	return parsed, nil
}

// hasStrayAt allows an "@" in the value of a query parameter only.
func hasStrayAt(query string) bool {
	return slices.ContainsFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return strings.Contains(name, "@")
	})
}
