package rabbitmq_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// federate declares an exchange, and the policy that has it draw from an upstream.
func (b broker) federate(vhost, exchange, upstream string) {
	b.t.Helper()
	b.put(`{"type": "fanout", "durable": true}`, "exchanges", vhost, exchange)
	b.putFederationPolicy(vhost, exchange, upstream)
}

func (b broker) putFederationPolicy(vhost, exchange, upstream string) {
	b.t.Helper()
	b.put(
		fmt.Sprintf(`{"pattern": "^%s$", "apply-to": "exchanges", "definition": {"federation-upstream": %q}}`, exchange,
			upstream),
		"policies",
		vhost,
		exchange,
	)
}

// awaitLink returns the name of the queue that an exchange's link has on the upstream, once the link runs.
func (b broker) awaitLink(upstream, downstream, exchange string) string {
	b.t.Helper()
	acctest.Eventually(b.t, "the link of "+exchange+" to run", func() error {
		if !slices.ContainsFunc(b.objects("federation-links", downstream), func(link map[string]any) bool {
			return link["exchange"] == exchange && link["status"] == "running"
		}) {
			return errors.New("it does not")
		}
		return nil
	})
	return b.awaitQueue(upstream, "federation: "+exchange+" ")
}

// unconfirmingURI reaches a vhost through a relay that drops the server's
// confirmations. What a shovel publishes there stays in its source, unacknowledged.
func (b broker) unconfirmingURI(vhost string) string {
	b.t.Helper()
	listener, err := new(net.ListenConfig).Listen(b.t.Context(), "tcp", sandbox.Address(0))
	acctest.Must(b.t, err)
	b.t.Cleanup(func() { _ = listener.Close() })
	address := b.address("amqp")
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				server, err := new(net.Dialer).DialContext(b.t.Context(), "tcp", address)
				if err != nil {
					return
				}
				go func() {
					_, _ = io.Copy(server, client)
					_ = server.Close()
				}()
				copyAllButAcks(client, server)
			}()
		}
	}()
	return strings.Replace(b.uri(vhost), address, listener.Addr().String(), 1)
}

func copyAllButAcks(to io.Writer, from io.Reader) {
	const headerBytes, methodFrame, basicAck = 7, 1, 60<<16 | 80
	for {
		header := make([]byte, headerBytes)
		if _, err := io.ReadFull(from, header); err != nil {
			return
		}
		rest := make([]byte, binary.BigEndian.Uint32(header[3:])+1)
		if _, err := io.ReadFull(from, rest); err != nil {
			return
		}
		if header[0] == methodFrame && binary.BigEndian.Uint32(rest) == basicAck {
			continue
		}
		if _, err := to.Write(slices.Concat(header, rest)); err != nil {
			return
		}
	}
}
