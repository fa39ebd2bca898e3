package rabbitmq_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/names"
)

func TestAccRabbitMQURL_logsIn(t *testing.T) {
	t.Parallel()
	b, plain := strictServer(t)
	const password = `p@ss: /?#%2F+,ü"'\&`
	vhost, user := acctest.Name()+"/eu #1?%+", acctest.Name()+"@shop +ä"
	b.put("{}", "vhosts", vhost)
	b.put(fmt.Sprintf(`{"password": %q, "tags": "management"}`, password), "users", user)
	b.permit(vhost, user, "")
	config := fmt.Sprintf(`{"username": %q, "password": %q, "vhost": %q`, user, password, vhost)

	https, authorities := *b.login, x509.NewCertPool()
	https.Scheme, https.Host = "https", b.address("https")
	authorities.AppendCertsFromPEM([]byte(b.authority()))
	secure := suite.At(https.String()).
		WithEnv(names.RabbitMQ.Variable(names.DefaultServer, "ca_certificate"), b.authority())
	for protocol, s := range map[string]*acctest.Suite{"amqp": plain, "amqp/ssl": secure} {
		opened, err := s.Open(t, "datatier_rabbitmq_url", config+"}")
		acctest.Must(t, err)
		if got := fmt.Sprint(opened.String("host"), ":", opened.Int64("port")); got != b.address(protocol) {
			t.Errorf("got %s, want the %s listener at %s", got, protocol, b.address(protocol))
		}
		connection, err := amqp.DialTLS(opened.String("url"), &tls.Config{RootCAs: authorities})
		acctest.Must(t, err)
		if got := connection.Config.Vhost; got != vhost {
			t.Errorf("the URL leads to vhost %q", got)
		}
		acctest.Must(t, connection.Close())
	}

	// The server shows this login no listeners.
	limited := suite.At(b.as(user, password).login.String())
	_, err := limited.Open(t, "datatier_rabbitmq_url", config+"}")
	acctest.ExpectError(t, err, "Set host and port")
	host, port, _ := strings.Cut(b.address("amqp"), ":")
	opened, err := limited.Open(t, "datatier_rabbitmq_url", fmt.Sprintf(`%s, "host": %q, "port": %s}`, config, host, port))
	acctest.Must(t, err)
	connection, err := amqp.Dial(opened.String("url"))
	acctest.Must(t, err)
	acctest.Must(t, connection.Close())
}
