// Package names holds the words that the provider's packages must agree on:
// the services, and the attributes that every service shares.
package names

import "strings"

// The provider's type name and source address.
const (
	Provider        = "datatier"
	ProviderAddress = "registry.terraform.io/datatier/datatier"
)

// DefaultServer is the name of a server that is given none.
const DefaultServer = "default"

// Service names one kind of data service.
type Service struct {
	// Name is the provider block, the Go package and the middle of each type name.
	Name string
	// Display is the name as its makers write it.
	Display string
	// Compatible names another product that the service also manages, if any.
	Compatible string
}

// The services.
var (
	Etcd       = Service{Name: "etcd", Display: "etcd"}
	MongoDB    = Service{Name: "mongodb", Display: "MongoDB"}
	MySQL      = Service{Name: "mysql", Display: "MySQL", Compatible: "MariaDB"}
	NATS       = Service{Name: "nats", Display: "NATS"}
	PostgreSQL = Service{Name: "postgresql", Display: "PostgreSQL"}
	RabbitMQ   = Service{Name: "rabbitmq", Display: "RabbitMQ"}
	S3         = Service{Name: "s3", Display: "S3"}
	Valkey     = Service{Name: "valkey", Display: "Valkey", Compatible: "Redis"}
)

// Title names the service in the manual.
func (s Service) Title() string {
	if s.Compatible == "" {
		return s.Display
	}
	return s.Display + " and " + s.Compatible
}

// TypePrefix starts the name of each of the service's types.
func (s Service) TypePrefix() string {
	return Provider + "_" + s.Name + "_"
}

// VariablePrefix starts each environment variable that configures the service.
func (s Service) VariablePrefix() string {
	return strings.ToUpper(s.TypePrefix())
}

// Variable is the environment variable for one setting of one server. In the
// server's name, whatever a shell cannot spell becomes an underscore.
func (s Service) Variable(server, setting string) string {
	if server == DefaultServer {
		return s.VariablePrefix() + strings.ToUpper(setting)
	}
	return s.VariablePrefix() + strings.Map(variableRune, strings.ToUpper(server+"_"+setting))
}

// TestVariable is the environment variable for one setting of the tests' server.
// It is apart from the provider's own, which may point at production.
func (s Service) TestVariable(setting string) string {
	return strings.ToUpper(Provider + "_test_" + s.Name + "_" + setting)
}

func variableRune(r rune) rune {
	if r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
		return r
	}
	return '_'
}
