package tunnel

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// The numbers of RFC 1928 and RFC 1929 that a client needs.
const (
	socksVersion   = 5
	loginVersion   = 1
	passwordMethod = 2
	nameAddress    = 3
	ipv4Address    = 1
	succeeded      = 0
	failed         = 1
)

// The only login that a Proxy accepts.
const (
	proxyUser     = "tunnel"
	proxyPassword = "proxy-secret"
)

// Proxy is a SOCKS5 proxy.
type Proxy struct {
	endpoint
}

// StartProxy starts a proxy.
func StartProxy(box *sandbox.Sandbox, routes Routes) (*Proxy, error) {
	proxy := &Proxy{}
	return proxy, proxy.listen(box, routes, proxy.serve)
}

// URL is the value for proxy_url.
func (p *Proxy) URL() string {
	return "socks5://" + proxyUser + ":" + proxyPassword + "@" + p.Address
}

// serve reads zeros after a failed read. A client may hang up at any point, as one does that no longer needs a spare connection.
func (p *Proxy) serve(conn net.Conn) {
	reader := bufio.NewReader(conn)
	hungUp := false
	fixed := func(size int) []byte {
		field := make([]byte, size)
		_, err := io.ReadFull(reader, field)
		hungUp = hungUp || err != nil
		return field
	}
	counted := func() string { return string(fixed(int(fixed(1)[0]))) }
	send := func(message ...byte) { _, _ = conn.Write(message) }

	fixed(1)
	counted()
	send(socksVersion, passwordMethod)
	fixed(1)
	if user, password := counted(), counted(); user != proxyUser || password != proxyPassword {
		send(loginVersion, failed)
		return
	}
	send(loginVersion, succeeded)

	var host string
	switch fixed(4)[3] {
	case nameAddress:
		host = counted()
	case ipv4Address:
		host = net.IP(fixed(net.IPv4len)).String()
	default:
		host = net.IP(fixed(net.IPv6len)).String()
	}
	port := int(binary.BigEndian.Uint16(fixed(2)))
	if hungUp {
		return
	}
	server, err := p.dial(host, port)
	if err != nil {
		send(socksVersion, failed, 0, ipv4Address, 0, 0, 0, 0, 0, 0)
		return
	}
	send(socksVersion, succeeded, 0, ipv4Address, 0, 0, 0, 0, 0, 0)
	splice(conn, server)
}
