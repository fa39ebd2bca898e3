package mysql

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// The plugins that ask for clear text are the clouds' own, so the server here is a stand-in.
func TestClearTextOnlyWhereTLSIsDemanded(t *testing.T) {
	const token = "a-cloud-token"
	authority, err := sandbox.NewAuthority()
	if err != nil {
		t.Fatal(err)
	}
	issued, err := authority.Issue("localhost")
	if err != nil {
		t.Fatal(err)
	}
	certificate, err := tls.X509KeyPair([]byte(issued.PEM), []byte(issued.KeyPEM))
	if err != nil {
		t.Fatal(err)
	}
	offered := &tls.Config{Certificates: []tls.Certificate{certificate}}

	for _, test := range []struct {
		mode           string
		client, server *tls.Config
		sent           bool
		want           string
	}{
		{mode: "DISABLED", server: offered, want: "only where TLS is demanded"},
		{mode: "PREFERRED", want: "only where TLS is demanded"},
		{mode: "PREFERRED", server: offered, want: "only where TLS is demanded"},
		{mode: "REQUIRED", want: "does not support TLS"},
		{mode: "REQUIRED", server: offered, sent: true, want: "error 1045"},
		{mode: "DISABLED", client: authority.ClientConfig(), server: offered, sent: true, want: "error 1045"},
	} {
		received := make(chan []byte, 1)
		settings := client.NewSettings("mysql://app@db.invalid?ssl-mode=" + test.mode)
		settings.TLS = test.client
		settings.Password = func(context.Context) (string, error) { return token, nil }
		settings.Dial = func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go func() { received <- askForClearText(far, test.server) }()
			return near, nil
		}
		c, err := New(settings)
		if err != nil {
			t.Fatal(err)
		}
		err = c.Ping(t.Context())
		c.Close()
		if sent := bytes.Contains(<-received, []byte(token)); sent != test.sent || !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%+v: the token was sent: %t; the error is %v", test, sent, err)
		}
	}
}

// askForClearText plays a server's side of a login that it refuses, and returns all that the client sent.
func askForClearText(connection net.Conn, config *tls.Config) (received []byte) {
	defer connection.Close()
	const protocol41, ssl, secureConnection = 0x02, 0x08, 0x80
	var sequence byte
	send := func(payload string) {
		_, _ = connection.Write(append([]byte{byte(len(payload)), 0, 0, sequence}, payload...))
	}
	receive := func() []byte {
		header := make([]byte, 4)
		_, _ = io.ReadFull(connection, header)
		payload := make([]byte, int(header[0])|int(header[1])<<8)
		_, _ = io.ReadFull(connection, payload)
		sequence, received = header[3]+1, append(received, payload...)
		return payload
	}

	capabilities := []byte{0x01, protocol41 | secureConnection}
	if config != nil {
		capabilities[1] |= ssl
	}
	send("\x0a8.4.0\x00\x01\x00\x00\x00saltsalt\x00" + string(capabilities) +
		"\x2d\x02\x00\x08\x00\x15" + strings.Repeat("\x00", 10) + "saltsaltsalt\x00mysql_native_password\x00")
	if answer := receive(); len(answer) > 1 && answer[1]&ssl != 0 {
		connection = tls.Server(connection, config)
		receive()
	}
	send("\xfemysql_clear_password\x00")
	receive()
	send("\xff\x15\x04#28000Access denied")
	return received
}

func TestSupportedProduct(t *testing.T) {
	for version, want := range map[string]bool{
		"8.0.20": false, "8.0.21-log": true, "9.6.0": true,
		"10.4.34-MariaDB": false, "5.5.5-10.11.2-MariaDB-1": true,
	} {
		if _, err := supportedProduct(version); (err == nil) != want {
			t.Errorf("%s: got %v", version, err)
		}
	}
}
