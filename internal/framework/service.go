// Package framework implements the Plugin Framework's methods once, for every
// type of every service. A service describes its types with this package's
// definitions, whose functions take a client and a model and return an error.
package framework

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/move"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/internal/sweep"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Service is what a service package says about itself, apart from its types.
type Service[C client.Client] struct {
	names.Service
	// URLDescription gives the forms of the block's url, and what TLS they imply.
	URLDescription string
	// Options are the block's settings that only this service has: strings, bools or lists of strings.
	Options map[string]schema.Attribute
	// NewClient builds a client without dialling.
	NewClient func(client.Settings, Options) (C, error)
	// CanonicalPath is for a service where only the server can tell that two paths of Holds or LivesOn name
	// one thing. It gets a client that has connected, and returns the form that all such paths share.
	CanonicalPath func(c C, path hold.Path) hold.Path
	// Sweepers remove what tests leak.
	Sweepers []sweep.Sweeper[C]
	// Moves take over the state of another provider's resources.
	Moves []move.Move
}

// Options are the values of a provider block. One that is unset reads as its zero value.
type Options = object.Object

// Type is a resource, data source, ephemeral resource or action of a service whose client is C.
type Type[C client.Client] interface {
	// AddTo adds the type's constructors to a service package.
	AddTo(servicePackage *ServicePackage, base Base[C])
}

// ServicePackage is a service as the provider sees it.
type ServicePackage struct {
	names.Service
	Block              schema.Block
	Resources          []func() resource.Resource
	ListResources      []func() list.ListResource
	DataSources        []func() datasource.DataSource
	EphemeralResources []func() ephemeral.EphemeralResource
	Actions            []func() action.Action
	// ListedTypes are the list resources again, for the export. One that returns false has no part in it.
	ListedTypes []func() (ListedType, bool)
	// Answerers holds the constructor of each resource type's Answerer.
	Answerers map[string]func(Servers) Answerer
	// Keys holds the attributes that make up each resource type's import ID.
	Keys map[string][]string
	// NewClient builds a client with none of the service's own options.
	NewClient func(client.Settings) (client.Client, error)
	// Sweepers returns the service's sweepers for the server at url.
	Sweepers func(url string) []sweep.Task
	// Configure builds the clients of the service's blocks in the provider's configuration.
	Configure func(provider object.Object, environment conns.Environment) (Servers, diag.Diagnostics)
}

// Servers are one service's configured servers.
type Servers interface {
	// Names returns those of the servers that have a block or are in the environment, sorted.
	Names() []string
	// HasFailed reports whether connecting to a server has been given up on.
	HasFailed(name string) bool
	// Abandoned returns the deletes that still wait for a create that will not come.
	Abandoned() []func(context.Context)
	Close()
}

// ProviderData is what the provider hands to every type: the servers of each service, by its name.
type ProviderData map[string]Servers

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
	block := servers.Block{Service: service.Service, URLDescription: service.URLDescription, Options: service.Options}
	servicePackage := &ServicePackage{
		Service:   service.Service,
		Block:     block.Schema(),
		Answerers: map[string]func(Servers) Answerer{},
		Keys:      map[string][]string{},
		NewClient: func(settings client.Settings) (client.Client, error) { return service.NewClient(settings, nil) },
		Sweepers:  func(url string) []sweep.Task { return service.sweepers(block, url) },
		Configure: func(provider object.Object, environment conns.Environment) (Servers, diag.Diagnostics) {
			return servers.Configure(block, provider, environment, service.NewClient)
		},
	}
	for _, registration := range types {
		registration.definition.AddTo(servicePackage, Base[C]{Service: &service, Name: registration.name})
	}
	return servicePackage
}

func (s Service[C]) sweepers(block servers.Block, url string) []sweep.Task {
	environment := conns.Environment{s.Variable(names.DefaultServer, names.SettingURL): url}
	var tasks []sweep.Task
	for _, sweeper := range s.Sweepers {
		tasks = append(tasks, sweep.Task{Type: sweeper.Type, After: sweeper.After, Run: func(ctx context.Context) error {
			set, _ := servers.Configure(block, nil, environment, s.NewClient) // Only blocks give diagnostics.
			defer set.Close()
			server, err := set.Get(names.DefaultServer)
			if err != nil {
				return err
			}
			return server.Do(ctx, func(c C) error { return sweeper.Sweep(ctx, c) })
		}})
	}
	return tasks
}

// Base is embedded in every type that the Plugin Framework sees.
type Base[C client.Client] struct {
	Service *Service[C]
	Name    string
	// Servers is nil until the provider has been configured.
	Servers *servers.Set[C]
}

// Accept takes the service's servers from what the provider hands to Configure.
func (b *Base[C]) Accept(providerData any, diags *diag.Diagnostics) {
	if providerData == nil {
		return
	}
	data, _ := providerData.(ProviderData)
	if b.Servers, _ = data[b.Service.Name].(*servers.Set[C]); b.Servers == nil {
		diags.AddError(b.Summary("Configure"), fmt.Sprintf("The provider handed over %T, which holds no %s servers. "+
			"This is a bug in the provider.", providerData, b.Service.Display))
	}
}

// Summary is the fixed, searchable first line of an error.
func (b *Base[C]) Summary(verb string) string {
	return "Unable to " + verb + " " + b.Service.Heading(b.Name)
}
