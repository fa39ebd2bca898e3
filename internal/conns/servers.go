package conns

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Reasons why a server has no client.
var (
	ErrNotConfigured  = errors.New("server not configured")
	ErrUnknown        = errors.New("server not known yet")
	ErrDecommissioned = errors.New("server decommissioned")
)

// NewClientFunc builds a client without dialling.
type NewClientFunc[C client.Client] func(client.Settings) (C, error)

// Servers are the named servers of one service.
type Servers[C client.Client] struct {
	service     names.Service
	environment Environment
	log         *slog.Logger
	// newClient builds the client of a server that only the environment describes.
	newClient NewClientFunc[C]

	mutex       sync.Mutex
	byName      map[string]*Server[C]
	moreUnknown bool
}

// NewServers returns the servers that the environment describes. Add brings in the rest.
func NewServers[C client.Client](
	service names.Service,
	environment Environment,
	log *slog.Logger,
	newClient NewClientFunc[C],
) *Servers[C] {
	return &Servers[C]{
		service:     service,
		environment: environment,
		log:         log,
		newClient:   newClient,
		byName:      map[string]*Server[C]{},
	}
}

// Add validates a server's settings and builds its client.
func (s *Servers[C]) Add(config Config, newClient NewClientFunc[C]) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if _, taken := s.byName[config.Name]; taken {
		return client.Errorf(nil, "two %s blocks are named %q", s.service.Name, config.Name).
			WithRemedy("Give each block its own name. One without a name is called %q.", names.DefaultServer)
	}
	_, err := s.add(config, newClient)
	return err
}

// ExpectUnknown records that there are servers whose very names are not known yet.
func (s *Servers[C]) ExpectUnknown() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.moreUnknown = true
}

// Get returns the server of that name. It never falls back to localhost.
func (s *Servers[C]) Get(name string) (*Server[C], error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	server, ok := s.byName[name]
	if !ok {
		var err error
		if server, err = s.add(Config{Name: name, Unknown: s.moreUnknown}, s.newClient); err != nil {
			return nil, err
		}
	}
	if !server.config.described() {
		return nil, s.notConfigured(name)
	}
	return server, nil
}

// Names returns those of the servers that have a block or are in the environment, sorted.
func (s *Servers[C]) Names() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.names()
}

// Close ends the connections to all servers.
func (s *Servers[C]) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, server := range s.byName {
		server.close()
	}
	clear(s.byName)
}

func (s *Servers[C]) add(config Config, newClient NewClientFunc[C]) (*Server[C], error) {
	server := &Server[C]{
		config: config.completed(s.service, s.environment),
		log:    s.log.With("service", s.service.Name, names.AttrServer, config.Name),
	}
	if server.config.described() && server.Usable() == nil {
		if err := server.build(s.environment, newClient); err != nil {
			return nil, server.conceal(fmt.Errorf("%s server %q: %w", s.service.Display, config.Name, err))
		}
	}
	s.byName[config.Name] = server
	return server, nil
}

func (c Config) described() bool {
	return c.URL != "" || c.Unknown || c.Decommissioned
}

func (s *Servers[C]) notConfigured(name string) error {
	block := s.service.Name + " { url = ... }"
	if name != names.DefaultServer {
		block = fmt.Sprintf("%s { name = %q, url = ... }", s.service.Name, name)
	}
	return client.Errorf(ErrNotConfigured, "no %s server named %q is configured", s.service.Display, name).
		WithRemedy("Add the block `%s` to the provider, or set %s. Known servers: %s.",
			block, s.service.Variable(name, names.SettingURL), s.known())
}

func (s *Servers[C]) known() string {
	if known := s.names(); len(known) > 0 {
		return `"` + strings.Join(known, `", "`) + `"`
	}
	return "none"
}

func (s *Servers[C]) names() []string {
	byVariable := map[string]string{}
	for variable, value := range s.environment {
		rest, ours := strings.CutPrefix(variable, s.service.VariablePrefix())
		name, isURL := strings.CutSuffix("_"+rest, "_URL")
		if ours && isURL && value != "" && !strings.HasSuffix(name, "_PROXY") {
			byVariable[variable] = strings.ToLower(strings.TrimPrefix(name, "_"))
			if name == "" {
				byVariable[variable] = names.DefaultServer
			}
		}
	}
	for name, server := range s.byName {
		if server.config.described() {
			byVariable[s.service.Variable(name, names.SettingURL)] = name
		}
	}
	return slices.Sorted(maps.Values(byVariable))
}
