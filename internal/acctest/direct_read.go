package acctest

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
)

// Read validates and reads a data source without the CLI. config is JSON.
func (s *Suite) Read(t testing.TB, dataSourceType, config string) (object.Object, error) {
	t.Helper()
	server, schemas := s.configured(t)
	schema := schemas.DataSourceSchemas[dataSourceType]
	value := dynamicValue(t, schema, config)
	validation, err := server.ValidateDataResourceConfig(t.Context(),
		&tfprotov6.ValidateDataResourceConfigRequest{TypeName: dataSourceType, Config: value})
	Must(t, err)
	if err := diagnosticsError(validation.Diagnostics); err != nil {
		return nil, err
	}
	read, err := server.ReadDataSource(t.Context(), &tfprotov6.ReadDataSourceRequest{TypeName: dataSourceType, Config: value})
	Must(t, err)
	return result(t, schema, read.State, read.Diagnostics)
}

// Open validates and opens an ephemeral resource that needs no closing, without the CLI. config is JSON.
func (s *Suite) Open(t testing.TB, ephemeralType, config string) (object.Object, error) {
	t.Helper()
	server, schemas := s.configured(t)
	schema := schemas.EphemeralResourceSchemas[ephemeralType]
	value := dynamicValue(t, schema, config)
	validation, err := server.ValidateEphemeralResourceConfig(t.Context(),
		&tfprotov6.ValidateEphemeralResourceConfigRequest{TypeName: ephemeralType, Config: value})
	Must(t, err)
	if err := diagnosticsError(validation.Diagnostics); err != nil {
		return nil, err
	}
	opened, err := server.OpenEphemeralResource(t.Context(),
		&tfprotov6.OpenEphemeralResourceRequest{TypeName: ephemeralType, Config: value})
	Must(t, err)
	return result(t, schema, opened.Result, opened.Diagnostics)
}

func result(
	t testing.TB, schema *tfprotov6.Schema, value *tfprotov6.DynamicValue, diagnostics []*tfprotov6.Diagnostic,
) (object.Object, error) {
	t.Helper()
	if err := diagnosticsError(diagnostics); err != nil {
		return nil, err
	}
	raw, err := value.Unmarshal(schema.ValueType())
	Must(t, err)
	return object.From(raw), nil
}
