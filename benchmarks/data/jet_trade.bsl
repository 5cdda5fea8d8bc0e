// The steps of benchmarks/configurations.py on Jet. That script appends a body which calls them.
Var Goods, Warehouse, Supplier, Customer, Currency;

Function WriteItem(Manager, Name, Values = Undefined)
	Item = Manager.CreateItem();
	Item.Fill(Undefined);
	Item.Description = Name;
	If Values <> Undefined Then
		FillPropertyValues(Item, Values);
	EndIf;
	Item.Write();
	Return Item.Ref;
EndFunction

Procedure CreateCatalogItems(ProductCount)
	// Writing a user makes the library rebind its predefined items, which is unsupported.
	SessionParameters.CurrentUser = Catalogs.Users.GetRef();
	SessionParameters.AuthorizedUser = SessionParameters.CurrentUser;
	Currency = WriteItem(Catalogs.Currencies, "EUR", New Structure(
		"Code, DescriptionFull, RateSource", "978", "Euro", Enums.RateSources.ManualInput));
	Warehouse = WriteItem(Catalogs.Warehouses, "Depot");
	Supplier = WriteItem(Catalogs.Counterparties, "Mill", New Structure("Supplier", True));
	Customer = WriteItem(Catalogs.Counterparties, "Shop", New Structure("Customer", True));
	Goods = New Array;
	For Index = 0 To ProductCount - 1 Do
		Goods.Add(WriteItem(Catalogs.Products, "Product " + XMLString(Index),
			New Structure("ProductType", Enums.ProductTypes.Inventory)));
	EndDo;
EndProcedure

Function CreateInvoice(Manager, Day)
	Invoice = Manager.CreateDocument();
	Invoice.Date = Date(2026, 1, 1) + Day * 86400;
	Invoice.Fill(New Structure("Warehouse, Supplier, Customer", Warehouse, Supplier, Customer));
	Invoice.Currency = Currency;
	Return Invoice;
EndFunction

Procedure AddLine(Invoice, Index, Quantity, Price)
	Line = Invoice.Inventory.Add();
	Line.Product = Goods[Index];
	Line.Quantity = Quantity;
	Line.Price = Price;
	Line.Amount = Quantity * Price;
	Line.Total = Line.Amount;
EndProcedure

Procedure WriteInvoice(Invoice, Mode)
	If Not Invoice.CheckFilling() Then
		Raise "The invoice is incomplete";
	EndIf;
	Try
		Invoice.Write(Mode);
		Message("= written " + XMLString(Invoice.Ref.Posted) + " " + XMLString(Invoice.Ref.Total));
	Except
		Message("= refused: " + BriefErrorDescription(ErrorInfo()));
	EndTry;
EndProcedure

Procedure PrintStock()
	Query = New Query(
		"SELECT Stock.Product.Description AS Name, Stock.QuantityBalance AS Quantity, Cost.AmountBalance AS Cost
		|FROM AccumulationRegister.InventoryInWarehouses.Balance AS Stock
		|	LEFT JOIN AccumulationRegister.InventoryCost.Balance AS Cost ON Stock.Product = Cost.Product
		|ORDER BY Stock.Product.Code");
	For Each Row In Query.Execute().Unload() Do
		Message("= " + Row.Name + " " + XMLString(Row.Quantity) + " " + XMLString(Row.Cost));
	EndDo;
EndProcedure
