package client

import "net/url"

// Endpoint is where applications reach a server. It holds nothing of the client's own login.
type Endpoint struct {
	Scheme string
	// Addresses are the server's nodes, each as host:port, or as host where the scheme takes no port.
	Addresses []string
	// Options go in the URL's query, such as those that demand TLS.
	Options url.Values
}
