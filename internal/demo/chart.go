package demo

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func chartIssues(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
	const column, gap, unit, height = 48, 8, 40, 140
	closed := []int{1, 0, 2, 3, 1}
	chart := image.NewPaletted(image.Rect(0, 0, len(closed)*column+gap, height), color.Palette{color.White, color.Black})
	for day, n := range closed {
		bar := image.Rect(day*column+gap, height-n*unit-1, (day+1)*column, height)
		draw.Draw(chart, bar, image.Black, image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, chart); err != nil {
		return nil, nil, err
	}
	result := textResult("Issues closed, Monday to Friday.")
	result.Content = append(result.Content, &mcp.ImageContent{MIMEType: "image/png", Data: file.Bytes()})
	return result, nil, nil
}
