// Package framework implements the Plugin Framework's methods once, for every
// type of every service. A service describes its types with this package's
// definitions, whose functions take a client and a model and return an error.
package framework

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/list"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/sweep"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Service is what a service package says about itself, apart from its types.
type Service[C client.Client] struct {
	names.Service
	// URLDescription gives the forms of the block's url, and what TLS they imply.
	URLDescription string
	// Options are the block's settings that only this service has: strings, bools or lists of strings.
	Options map[string]providerschema.Attribute
	// NewClient builds a client without dialling.
	NewClient func(client.Settings, Options) (C, error)
	// Sweepers remove what tests leak.
	Sweepers []sweep.Sweeper[C]
	// Moves take over the state of another provider's resources.
	Moves []Move
}

// Type is a resource, data source, ephemeral resource or action of a service whose client is C.
type Type[C client.Client] interface {
	// AddTo adds the type's constructors to a service package, under a name.
	AddTo(servicePackage *ServicePackage, service *Service[C], name string)
}

// ServicePackage is a service as the provider sees it.
type ServicePackage struct {
	names.Service
	Block              providerschema.Block
	Resources          []func() resource.Resource
	ListResources      []func() list.ListResource
	DataSources        []func() datasource.DataSource
	EphemeralResources []func() ephemeral.EphemeralResource
	Actions            []func() action.Action
	// Keys holds the attributes that make up each resource type's import ID.
	Keys map[string][]string
	// NewClient builds a client with none of the service's own options.
	NewClient func(client.Settings) (client.Client, error)
	// Sweepers returns the service's sweepers for the server at url.
	Sweepers func(url string) []sweep.Task
	// Configure builds the clients of the service's blocks.
	Configure func(ctx context.Context, blocks tftypes.Value, environment conns.Environment) (Servers, diag.Diagnostics)
}

// Registration gives a type its name. The generator writes one for each annotation.
type Registration[C client.Client] struct {
	name       string
	definition Type[C]
}

// Register names a type.
func Register[C client.Client](name string, definition Type[C]) Registration[C] {
	return Registration[C]{name: name, definition: definition}
}

// NewServicePackage joins a service and its types.
func NewServicePackage[C client.Client](service Service[C], types ...Registration[C]) *ServicePackage {
	servicePackage := &ServicePackage{
		Service:   service.Service,
		Block:     service.block(),
		Keys:      map[string][]string{},
		NewClient: func(settings client.Settings) (client.Client, error) { return service.NewClient(settings, nil) },
		Sweepers:  service.sweepers,
		Configure: service.configure,
	}
	for _, registration := range types {
		registration.definition.AddTo(servicePackage, &service, registration.name)
	}
	return servicePackage
}

func (s Service[C]) sweepers(url string) []sweep.Task {
	var tasks []sweep.Task
	for _, sweeper := range s.Sweepers {
		tasks = append(tasks, sweep.Task{Type: sweeper.Type, After: sweeper.After, Run: func(ctx context.Context) error {
			servers := conns.NewServers(s.Service, conns.Environment{s.Variable(names.DefaultServer, names.SettingURL): url}, newLogger(), s.clientWith(nil))
			defer servers.Close()
			server, err := servers.Get(names.DefaultServer)
			if err != nil {
				return err
			}
			return server.Do(ctx, func(c C) error { return sweeper.Sweep(ctx, c) })
		}})
	}
	return tasks
}

func (s Service[C]) clientWith(options Options) conns.NewClientFunc[C] {
	return func(settings client.Settings) (C, error) { return s.NewClient(settings, options) }
}

// typeInfo is a registered type's name and service.
type typeInfo[C client.Client] struct {
	service *Service[C]
	name    string
}

// noun is the type's name as prose: "role membership", "KV bucket".
func (t typeInfo[C]) noun() string {
	words := strings.Split(strings.TrimPrefix(t.name, t.service.TypePrefix()), "_")
	for i, word := range words {
		if word == "kv" || word == "sql" {
			words[i] = strings.ToUpper(word)
		}
	}
	return strings.Join(words, " ")
}

// summary is the fixed, searchable first line of an error.
func (t typeInfo[C]) summary(verb string) string {
	words := strings.Fields(t.noun())
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return "Unable to " + verb + " " + t.service.Display + " " + strings.Join(words, " ")
}
