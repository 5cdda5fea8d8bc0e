<?xml version="1.0" encoding="UTF-8"?>
<PredefinedData xmlns="http://v8.1c.ru/8.3/xcf/predef" xmlns:v8="http://v8.1c.ru/8.1/data/core" xmlns:xr="http://v8.1c.ru/8.3/xcf/readable" xmlns:cfg="http://v8.1c.ru/8.1/data/enterprise/current-config" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
	<Item>
		<Name>Услуги</Name>
		<Description>Услуги</Description>
		<Code>001</Code>
		<IsFolder>true</IsFolder>
		<ChildItems>
			<Item>
				<Name>Доставка</Name>
				<Description>Доставка по городу</Description>
				<Code>002</Code>
			</Item>
		</ChildItems>
	</Item>
</PredefinedData>
