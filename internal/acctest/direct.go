package acctest

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/shortcut"
	"github.com/datatier/terraform-provider-datatier/internal/provider/core"
)

// The calls in this file speak to the provider directly, which costs a thousandth of a
// test step. A configuration is a JSON object of the attributes that are set.

type providerSchemas = tfprotov6.GetProviderSchemaResponse

// Validate returns a resource's validation errors, without a server or TF_ACC. Unlike
// the CLI's own validation it accepts a missing block, and like it, not a missing attribute.
func (s *Suite) Validate(t testing.TB, resourceType, config string) error {
	t.Helper()
	server, schemas := s.serve(t, nil)
	resp, err := server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{
		TypeName:           resourceType,
		Config:             dynamicValue(t, schemas.ResourceSchemas[resourceType], config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	Must(t, err)
	return diagnosticsError(resp.Diagnostics)
}

// ResourceSchemas returns the schema of each of the service's resource types.
func (s *Suite) ResourceSchemas(t testing.TB) map[string]*tfprotov6.Schema {
	t.Helper()
	_, schemas := s.serve(t, nil)
	return schemas.ResourceSchemas
}

// Configure returns the errors of configuring the provider, which dials nothing.
func (s *Suite) Configure(t testing.TB, config string) error {
	t.Helper()
	server, schemas := s.serve(t, nil)
	return configure(t, server, schemas, config)
}

// Invoke validates and runs an action, and returns its progress lines, warnings included, and its errors.
func (s *Suite) Invoke(ctx context.Context, t testing.TB, actionType, config string) ([]string, error) {
	t.Helper()
	server, schemas := s.configured(t)
	actions, ok := server.(tfprotov6.ActionServer)
	definition := schemas.ActionSchemas[actionType]
	if !ok || definition == nil {
		t.Fatalf("there is no action %s", actionType)
	}
	value := dynamicValue(t, definition.Schema, config)
	request := &tfprotov6.ValidateActionConfigRequest{ActionType: actionType, Config: value}
	validation, err := actions.ValidateActionConfig(ctx, request)
	Must(t, err)
	if err := diagnosticsError(validation.Diagnostics); err != nil {
		return nil, err
	}

	stream, err := actions.InvokeAction(ctx, &tfprotov6.InvokeActionRequest{ActionType: actionType, Config: value})
	Must(t, err)
	var progress []string
	for event := range stream.Events {
		switch event := event.Type.(type) {
		case tfprotov6.ProgressInvokeActionEventType:
			progress = append(progress, event.Message)
		case tfprotov6.CompletedInvokeActionEventType:
			for _, diagnostic := range event.Diagnostics {
				if diagnostic.Severity == tfprotov6.DiagnosticSeverityWarning {
					progress = append(progress, diagnostic.Summary+": "+diagnostic.Detail)
				}
			}
			err = diagnosticsError(event.Diagnostics)
		}
	}
	return progress, err
}

// Login is an ephemeral login that is open.
type Login struct {
	Username, Password string
	// Renew and Close do what the CLI would.
	Renew, Close func() error
}

// OpenLogin opens the service's ephemeral login.
func (s *Suite) OpenLogin(t testing.TB, config string) (Login, error) {
	t.Helper()
	server, schemas := s.configured(t)
	typeName := s.Service.TypePrefix() + "login"
	schema := schemas.EphemeralResourceSchemas[typeName]
	opened, err := server.OpenEphemeralResource(t.Context(), &tfprotov6.OpenEphemeralResourceRequest{
		TypeName: typeName,
		Config:   dynamicValue(t, schema, config),
	})
	Must(t, err)
	if err := diagnosticsError(opened.Diagnostics); err != nil {
		return Login{}, err
	}

	login := Login{
		Renew: func() error {
			request := &tfprotov6.RenewEphemeralResourceRequest{TypeName: typeName, Private: opened.Private}
			resp, err := server.RenewEphemeralResource(context.Background(), request)
			Must(t, err)
			return diagnosticsError(resp.Diagnostics)
		},
		Close: func() error {
			request := &tfprotov6.CloseEphemeralResourceRequest{TypeName: typeName, Private: opened.Private}
			resp, err := server.CloseEphemeralResource(context.Background(), request)
			Must(t, err)
			return diagnosticsError(resp.Diagnostics)
		},
	}
	result, err := opened.Result.Unmarshal(schema.ValueType())
	Must(t, err)
	var attributes map[string]tftypes.Value
	Must(t, result.As(&attributes))
	Must(t, errors.Join(attributes["username"].As(&login.Username), attributes["password"].As(&login.Password)))
	return login, nil
}

func (s *Suite) serve(t testing.TB, environment conns.Environment) (tfprotov6.ProviderServer, *providerSchemas) {
	t.Helper()
	provider := core.New("test", environment, s.Service)
	t.Cleanup(provider.Close)
	server := shortcut.NewChecked(provider)
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	Must(t, err)
	Must(t, diagnosticsError(schemas.Diagnostics))
	return server, schemas
}

func (s *Suite) configured(t testing.TB) (tfprotov6.ProviderServer, *providerSchemas) {
	t.Helper()
	server, schemas := s.serve(t, s.environment(t))
	Must(t, configure(t, server, schemas, "{}"))
	return server, schemas
}

func configure(t testing.TB, server tfprotov6.ProviderServer, schemas *providerSchemas, config string) error {
	t.Helper()
	request := &tfprotov6.ConfigureProviderRequest{Config: dynamicValue(t, schemas.Provider, config)}
	resp, err := server.ConfigureProvider(t.Context(), request)
	Must(t, err)
	return diagnosticsError(resp.Diagnostics)
}

func dynamicValue(t testing.TB, schema *tfprotov6.Schema, config string) *tfprotov6.DynamicValue {
	t.Helper()
	if schema == nil {
		t.Fatal("the provider has no such type")
	}
	value, err := tfprotov6.RawState{JSON: []byte(config)}.Unmarshal(schema.ValueType())
	Must(t, err)
	encoded, err := tfprotov6.NewDynamicValue(schema.ValueType(), value)
	Must(t, err)
	return &encoded
}

func diagnosticsError(diagnostics []*tfprotov6.Diagnostic) error {
	var err error
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity == tfprotov6.DiagnosticSeverityError {
			err = errors.Join(err, fmt.Errorf("%s: %s", diagnostic.Summary, diagnostic.Detail))
		}
	}
	return err
}
